"""The menus as a whole."""

from PySide6.QtWidgets import QToolButton

from spinegui.gui.shell.command_table import MENUS


def test_there_are_at_most_six_menus():
    assert len(MENUS) <= 6


def test_the_keys_for_judging_bone_have_buttons_on_a_small_screen(app):
    in_sight = {each.defaultAction() for each in app.film.findChildren(QToolButton) if each.isVisible()}
    assert {app.actions["enhance"], app.actions["hide_outlines"]} <= in_sight
