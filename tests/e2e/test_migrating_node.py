"""Runs glyphspot's side of the JavaScript table in docs/using/migrating.md, under Node."""

from tests.e2e.api_fixtures import draw_sign, encode_image
from tests.e2e.test_node import run_script  # noqa: F401
from tests.support.docs import list_migration_examples


def test_javascript_calls_give_the_text(run_script):  # noqa: F811
    first_statement, *calls, last_statement = list_migration_examples("tesseract.js")
    body = f"""
        {first_statement};
        const image = "sign.png";
        const values = [{", ".join(calls)}];
        {last_statement};
        return values;
    """
    values = run_script(body, {"sign.png": encode_image(draw_sign())})
    assert ["Harbour Road" in str(value) for value in values] == [True] * len(calls)
