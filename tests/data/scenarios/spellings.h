// Definitions that spellings.cu must find in another file.
#ifndef SPELLINGS_H
#define SPELLINGS_H

#define FLOOR_DIV(a, b) ((a) / (b))
constexpr int total{1000};

#endif
