from unmask.figures.theme import METHOD_LABELS, method_style
from unmask.location.profiles import METHODS


def test_each_of_our_methods_has_a_colour_of_its_own():
    assert set(METHOD_LABELS) <= set(METHODS)
    assert len({method_style(method)["color"] for method in METHOD_LABELS}) == len(METHOD_LABELS)


def test_a_users_method_goes_by_its_file_and_takes_no_colour_of_ours():
    style = method_style("methods/recent.py")
    assert style["label"] == "recent"
    assert style["color"] not in {method_style(method)["color"] for method in METHOD_LABELS}
