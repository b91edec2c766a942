#include <cstdio>

#define MODE cudaStreamCaptureModeGlobal
#define TRY(call) puts(cudaGetErrorString(call))

int main() {
  int* d;
  cudaMalloc(&d, 64);
  cudaStream_t stream, side;
  cudaStreamCreate(&stream);
  cudaStreamCreate(&side);
  cudaEvent_t fork;
  cudaEventCreate(&fork);
  cudaGraph_t graph = nullptr;

  TRY(cudaStreamEndCapture(stream, &graph));

  cudaStreamBeginCapture(stream, MODE);
  TRY(cudaStreamSynchronize(stream));
  TRY(cudaStreamEndCapture(stream, &graph));

  cudaStreamBeginCapture(stream, MODE);
  TRY(cudaMemsetAsync(d, 0, 64));
  TRY(cudaStreamEndCapture(stream, &graph));

  cudaStreamBeginCapture(stream, MODE);
  cudaEventRecord(fork, stream);
  cudaStreamWaitEvent(side, fork);
  cudaMemsetAsync(d, 0, 64, side);
  TRY(cudaStreamEndCapture(stream, &graph));

  cudaEventRecord(fork, side);
  cudaStreamBeginCapture(stream, MODE);
  TRY(cudaStreamWaitEvent(stream, fork));
  TRY(cudaStreamEndCapture(stream, &graph));

  cudaStreamBeginCapture(stream, MODE);
  cudaEventRecord(fork, stream);
  TRY(cudaEventSynchronize(fork));
  TRY(cudaStreamEndCapture(stream, &graph));

  cudaEventDestroy(fork);
  cudaStreamDestroy(side);
  cudaStreamDestroy(stream);
  cudaFree(d);
}
