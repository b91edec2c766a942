#include <cstdio>
#include <cstring>

struct Managed {
  void* operator new(size_t bytes) {
    void* memory;
    cudaMallocManaged(&memory, bytes);
    return memory;
  }
  void operator delete(void* p) { cudaFree(p); }
};

struct String {
  char* text;
  String(const char* from) {
    text = new char[strlen(from) + 1];
    strcpy(text, from);
  }
  ~String() { delete[] text; }
};

struct Player : Managed {
  String name;
  int score;
  Player(const char* n) : name(n), score(9) {}
};

__global__ void promote(Player* player) {
  player->score += 1;
  player->name.text[0] = 'A';
}

int main() {
  Player* data = new Player("ada");
  promote<<<1, 1>>>(data);
  cudaError_t error = cudaDeviceSynchronize();
  printf("%s\n", cudaGetErrorName(error));
  printf("%s %d\n", data->name.text, data->score);

  cudaGetLastError();  // Will this clear it?
  delete data;
}
