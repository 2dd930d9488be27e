// A blob's name: its SHA-256, in lower-case hexadecimal.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/bytes.h"
#include "support/result.h"

struct evp_md_ctx_st;

namespace dexmill::storage {

class Digester {
 public:
  Digester();
  void add(Bytes bytes);
  std::string finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string digest_of(Bytes bytes);

// Takes either letter case. Whatever passes is safe as a file name.
Result<std::string> parse_digest(std::string_view text);

}  // namespace dexmill::storage
