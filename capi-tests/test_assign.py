"""The additions of asdf/extra.h through which a binding changes a file."""


def test_nodes_are_kept_and_a_save_is_stopped(build, tmp_path):
    build("assign.c").run(valgrind=True, cwd=tmp_path)
