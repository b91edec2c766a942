// Whole-file reading and writing, and a descriptor that closes itself.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace warpstep {

/// A failure that the user can act on. Its text names the cause, and the remedy where there is one.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Both throw UserError, naming the path and the reason.
std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view text);

/// The value of an environment variable, or an empty string.
std::string environment(const char* name);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

}  // namespace warpstep
