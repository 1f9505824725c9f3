import pytest


@pytest.fixture
def define(tmp_path):
    """Run source as a file, since a kernel has to be able to read its own. Gives its names."""
    count = 0

    def run(source):
        nonlocal count
        count += 1
        path = tmp_path / f"kernels_{count}.py"
        path.write_text(source)
        names = {}
        exec(compile(source, path, "exec"), names)
        return names

    return run


@pytest.fixture(params=["simd", "matrix", "scalar"])
def mode(request):
    return request.param
