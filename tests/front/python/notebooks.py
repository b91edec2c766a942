"""Notebooks, and the programs in them."""

import nbformat
from nbclient import NotebookClient

from support.command import BUILD

LOAD = "%load_ext warpstep"
VIEWER = BUILD / "share/warpstep/viewer/viewer.html"

# Its arguments are the length of the array, and how many lines to print to each stream. Line 6 has no bounds check.
PROGRAM = r"""#include <cstdio>
#include <cstdlib>
__global__ void twice(unsigned* data, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  data[i] *= 2;
}
__global__ void fill(unsigned* data) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, x = i * 2654435761u;
  data[i] = (x ^ x >> 15) * (x | 1) >> 1;
}
int main(int argc, char** argv) {
  int n = atoi(argv[1]), lines = argc > 2 ? atoi(argv[2]) : 0;
  unsigned* data;
  cudaMallocManaged(&data, n * sizeof(unsigned));
  fill<<<n / 32, 32>>>(data);
  for (int i = 0; i < lines; i++) printf("out %d\n", i), fprintf(stderr, "err %d\n", i);
  twice<<<(n + 31) / 32, 32>>>(data, n);
  cudaDeviceSynchronize();
  for (int i = 0; i < lines; i++) fprintf(stderr, "late %d\n", i);
  printf("done %d </script><b id=injected>\n", n);
  cudaFree(data);
}
"""


def run_cell(arguments):
    return f"%%warpstep --device sim -- {arguments}\n{PROGRAM}"


def new_notebook(*sources):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_code_cell(source) for source in sources]
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def execute(notebook, environment, folder):
    """Runs every cell under a real kernel, going on after one that fails."""
    NotebookClient(notebook, allow_errors=True, timeout=200).execute(env=environment, cwd=str(folder))
    return notebook.cells


def printed(cell):
    plain = (output for output in cell.outputs if "text/html" not in output.get("data", {}))
    return "".join(output.get("text") or output.get("data", {}).get("text/plain", "") for output in plain)


def errors(cell):
    return [line for output in cell.outputs if output.output_type == "error" for line in output.traceback]


def pages(cell):
    return [output.data["text/html"] for output in cell.outputs if "text/html" in output.get("data", {})]
