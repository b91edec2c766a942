#include <cstdio>

class Matrix {
 public:
  Matrix(int r, int c) : rows(r), cols(c) {
    size_t bytes = r * c * sizeof(float);
    float* data;
    cudaMallocManaged(&data, bytes);
    for (int i = 0; i < r * c; i++) {
      data[i] = i;
    }
    printf("inside:  %g\n", data[5]);
  }
  ~Matrix() { cudaFree(data); }

  int rows, cols;
  float* data;
};

int main() {
  Matrix m(4, 4);
  printf("outside: %g\n", m.data[5]);
}
