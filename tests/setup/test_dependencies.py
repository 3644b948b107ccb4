import ast
import re
import sys
import tomllib
from importlib import metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.setup.checkouts import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = [Requirement(line) for line in PROJECT["dependencies"]]
GPL = re.compile(r"\bA?GPL|(?<!Lesser )(?<!Library )General Public", re.IGNORECASE)


def imported_modules():
    for path in (ROOT / "spinegui").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module.partition(".")[0]


def installed_with(requirements):
    """Name: distribution, of these and of all that they bring in on this system."""
    found, waiting = {}, [each for each in requirements if not each.marker or each.marker.evaluate()]
    while waiting:
        requirement = waiting.pop()
        if (key := (canonicalize_name(requirement.name), *sorted(requirement.extras))) not in found:
            found[key] = metadata.distribution(requirement.name)
            for each in map(Requirement, metadata.requires(requirement.name) or []):
                extras = ({"extra": extra} for extra in ("", *requirement.extras))
                if not each.marker or any(map(each.marker.evaluate, extras)):
                    waiting.append(each)
    return {key[0]: about for key, about in found.items()}


def licence(distribution):
    """`License` comes late: it may hold the full texts of everything that a wheel bundles.

    llvmlite's wheel for Windows names its licence nowhere but in the file.
    """
    about = distribution.metadata
    classifiers = [line for line in about.get_all("Classifier", []) if line.startswith("License ::")]
    stated = about.get("License-Expression") or " AND ".join(classifiers) or about.get("License")
    return stated or distribution.read_text(about.get("License-File", "LICENSE"))


def binds_to_the_gpl(terms):
    return all(GPL.search(choice) for choice in ([terms] if "(" in terms else terms.split(" OR ")))


def test_the_dependencies_are_exactly_what_the_source_imports():
    providers = metadata.packages_distributions()
    declared = {canonicalize_name(requirement.name) for requirement in DECLARED}
    used = set()
    for module in set(imported_modules()) - sys.stdlib_module_names - {"spinegui"}:
        installed = {canonicalize_name(name) for name in providers.get(module, [])}
        used |= installed & declared or {canonicalize_name(module)}
    # Teaching has an extra of its own, and pandas is imported only for those who ask for a pandas frame.
    optional = {"pandas", *(Requirement(line).name for line in PROJECT["optional-dependencies"]["teach"])}
    assert used == declared | optional


def test_every_dependency_has_one_lower_bound():
    for requirement in [*DECLARED, *map(Requirement, PROJECT["optional-dependencies"]["test"])]:
        assert [each.operator for each in requirement.specifier].count(">=") == 1, requirement


def test_numba_and_llvmlite_are_capped_since_their_internals_are_used():
    capped = {each.name for each in DECLARED if any(bound.operator == "<" for bound in each.specifier)}
    assert capped >= {"numba", "llvmlite"}


def test_a_licence_is_found_in_its_file_when_the_metadata_names_none(tmp_path):
    (tmp_path / "METADATA").write_text("Name: llvmlite\nLicense-File: LICENSE\n")
    (tmp_path / "LICENSE").write_text("Redistribution and use are permitted")
    assert licence(metadata.PathDistribution(tmp_path)).startswith("Redistribution")


def test_nothing_that_is_installed_with_spinegui_is_under_the_gpl():
    licences = {name: licence(about) for name, about in installed_with(DECLARED).items()}
    assert "shiboken6" in licences
    assert {name: terms for name, terms in licences.items() if not terms or binds_to_the_gpl(terms)} == {}


@pytest.mark.parametrize(
    ("terms", "binds"),
    [
        ("GPL-3.0-only", True),
        ("AGPL-3.0-or-later", True),
        ("GPL-2.0-only AND (MIT OR Zlib)", True),
        ("License :: OSI Approved :: GNU General Public License v3", True),
        ("License :: OSI Approved :: GNU Lesser General Public License v3 (LGPLv3)", False),
        ("LGPL-3.0-only OR GPL-2.0-only OR GPL-3.0-only", False),
    ],
)
def test_the_gpl_is_recognised(terms, binds):
    assert binds_to_the_gpl(terms) == binds
