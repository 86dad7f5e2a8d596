from pathlib import Path

import grimp
import pytest

from coxa.settings.files import read_yaml

STAGES = read_yaml(Path(__file__).parents[2] / "dvc.yaml")["stages"]
# These cannot change a result, or only say which settings exist.
PLUMBING = (
    "errors layout lineage mlflow_client parallel progress tracking workspace io.files io.guards "
    "io.records "
    "io.tables io.pictures settings.workflow settings.section"
)


@pytest.fixture(scope="module")
def imports():
    return grimp.build_graph("coxa", cache_dir=None)


@pytest.mark.parametrize("name", STAGES)
def test_a_stage_lists_all_the_code_that_its_result_depends_on(imports, name):
    stage = STAGES[name].get("do", STAGES[name])
    listed = tuple(
        dep.removeprefix("${code}/").removesuffix(".py").replace("/", ".") + "."
        for dep in stage["deps"]
        if dep.startswith("${code}/")
    )
    used, waiting = set(), [f"components.{stage['cmd'].split()[2]}"]
    while waiting:
        module = waiting.pop()
        if module not in (*used, *PLUMBING.split()):
            used.add(module)
            waiting += [
                found[5:] for found in imports.find_modules_directly_imported_by(f"coxa.{module}")
            ]

    assert sorted(module for module in used if not f"{module}.".startswith(listed)) == []
