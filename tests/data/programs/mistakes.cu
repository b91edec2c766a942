#include <cstdio>
#include <cstring>
#include <vector>

int* global_table;

struct Image {
  float* pixels;
  void load(int n) { float* pixels; cudaMallocManaged(&pixels, n * sizeof(float)); pixels[0] = 1; }
  float first() { return pixels[0]; }
};
struct Pair { int* left; int* right; };

__global__ void touch(int* p) { p[threadIdx.x] = 1; }
__global__ void touch_right(Pair pair) { pair.right[0] = pair.left[0]; }
void upload(int* to, const int* from) { cudaMemcpy(to, from, 16, cudaMemcpyHostToDevice); }

int main(int, char** argv) {
  int host[4] = {}, *device, *unset, index;
  std::vector<int> numbers(4);
  Image image;
  cudaMalloc(&device, 16);
  switch (argv[1][0]) {
    case 'a': image.load(4); printf("%g\n", image.first()); break;
    case 'b': global_table[2] = 1; break;
    case 'c': upload(unset, host); break;
    case 'd': touch<<<1, 4>>>(unset); break;
    case 'e': memcpy(host, device, numbers.size() * 4); break;
    case 'f': ((float*)device)[1] = 2; break;
    case 'g': touch<<<1, 4>>>(numbers.data()); break;
    case 'h': touch_right<<<1, 1>>>({device, host}); break;
    case 'i': touch<<<dim3(1, 70000), 1>>>(device); break;
    case 'j': numbers[0] = host[index]; break;
    case 'k': for (int i = 0; i < 500; i++) touch<<<1, i < 400 ? 4 : 2000>>>(device); break;
    case 'l': for (int i = 0; i < 500; i++) touch<<<1, 4>>>(i < 400 ? device : host); break;
  }
  cudaFree(device);
}
