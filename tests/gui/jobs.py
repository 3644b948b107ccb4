"""Steps that several of the window's tests take."""

import csv
import subprocess
import sys


def command_line(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "spinegui", *map(str, arguments)], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def export_results(app, path, marked=False):
    app.command("export_results")
    app.dialog.fields["Rows"].setCurrentIndex(int(marked))
    app.press("OK")
    app.choose_file(path)
    return read_csv(path)


def export_figure(app, path, fields=None):
    """`fields` gives values to the dialog's boxes, by their labels."""
    app.command("export_figure")
    for name, value in (fields or {}).items():
        app.dialog.fields[name].setValue(value)
    app.press("OK")
    app.choose_file(path)


def add_filter(app, name, rule, *values):
    app.command("filter")
    dialog = app.dialog
    dialog.name.setCurrentText(name)
    app.settle()
    dialog.rule.setCurrentText(rule)
    app.settle()
    if dialog.ticks.isVisible():
        for item in map(dialog.ticks.item, range(dialog.ticks.count())):
            if item.text().split()[0] in values:
                app.click(dialog.ticks.visualItemRect(item).center(), widget=dialog.ticks.viewport())
    for field, value in zip((dialog.value, dialog.upper), values, strict=False):
        field.setText(value)
    app.press("OK")
