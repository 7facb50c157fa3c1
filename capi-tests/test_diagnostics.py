"""Errors, log handlers, and the environment variables that steer logging."""

import pytest


# Without PIE, a program has an address of its own for the default handler.
@pytest.mark.parametrize("flags", [(), ("-fno-pie", "-no-pie")])
def test_errors_and_handlers(build, flags):
    build("diagnostics.c", *flags).run(valgrind=True)


@pytest.mark.parametrize(
    ("setting", "variable", "shown"),
    [(0, "", "456"), (0, "dEbUg", "23456"), (0, "none", ""), (5, "trace", "56"), (7, "trace", "")],
)
def test_threshold_is_the_setting_then_the_variable_then_warn(build, setting, variable, shown):
    done = build("diagnostics.c").run(setting, env={"ASDF_LOG_LEVEL": variable})
    assert "".join(line[-1] for line in done.stderr.splitlines()) == shown


@pytest.mark.parametrize(("variable", "is_coloured"), [("", False), ("0", False), ("1", True)])
def test_a_pipe_gets_colour_only_on_request(build, variable, is_coloured):
    done = build("diagnostics.c").run(4, env={"ASDF_LOG_COLOR": variable})
    assert ("\x1b[" in done.stderr) == is_coloured
