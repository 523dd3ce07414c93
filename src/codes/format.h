#pragma once

#include "core/crypto.h"
#include "core/random.h"
#include "core/refusal.h"
#include "core/text.h"

// What codes look like. A generated one is a keyed permutation of a value, then a keyed check.
namespace laisee::codes {

__extension__ using Bits = unsigned __int128;

inline constexpr int kShortest = 12;
inline constexpr int kLongest = 24;

// The bit of CodeApp::shapes for a normalised code.
inline std::int64_t shape_bit(std::string_view code) { return std::int64_t{1} << code.size() % 63; }

struct ListKey {
  std::int64_t high;
  std::int64_t low;

  auto operator<=>(const ListKey&) const = default;
};

struct Place {
  // Counts the app's batches from 1.
  std::int64_t batch_serial;
  std::int64_t number;
};

// Makes and reads one app's codes.
class Cipher {
 public:
  // What a code that passes the check stands for: one of the two.
  struct Meaning {
    std::optional<Place> place;
    std::optional<ListKey> key;
  };

  Cipher(const Keyring& keys, AppId app) : keys_(keys), app_(app) {}

  [[nodiscard]] std::string derive(int length, Place place) const;
  // A random code. Its key falls in the given one of `slices` equal parts, so that a batch which
  // takes them in turn is stored in order. The permutation hides that from anyone who holds codes.
  [[nodiscard]] std::string draw(int length, std::int64_t slice, std::int64_t slices, Random& random) const;
  // Neither, for a normalised code that fails the check.
  [[nodiscard]] Meaning read(std::string_view code) const;
  // The key of a normalised shared or imported code.
  [[nodiscard]] ListKey key_of_chosen(std::string_view code) const;

 private:
  [[nodiscard]] std::uint64_t mix(Keyring::Purpose purpose, int length, int round, Bits value) const;
  [[nodiscard]] Bits permute(int length, Bits value, bool forward) const;
  [[nodiscard]] std::string write(int length, Bits value) const;

  const Keyring& keys_;
  AppId app_;
};

// The shortest length at which one guess finds one of this many codes at most once in 2^40.
int safe_length(std::int64_t live_codes);

// Refuses a shared or imported code that is too short or too long.
Status check_chosen(std::string_view normalised);

}  // namespace laisee::codes
