#include "storage/digest.h"

#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "support/check.h"

namespace dexmill::storage {
namespace {

constexpr size_t kDigestBytes = 32;

}  // namespace

Digester::Digester() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
  DEXMILL_CHECK(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr));
}

void Digester::add(Bytes bytes) {
  DEXMILL_CHECK(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()));
}

std::string Digester::finish() {
  std::array<uint8_t, kDigestBytes> digest{};
  DEXMILL_CHECK(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr));
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string digest_of(Bytes bytes) {
  Digester digester;
  digester.add(bytes);
  return digester.finish();
}

Result<std::string> parse_digest(std::string_view text) {
  std::string digest(text);
  std::ranges::transform(digest, digest.begin(), [](unsigned char c) { return std::tolower(c); });
  if (digest.size() != 2 * kDigestBytes ||
      digest.find_first_not_of("0123456789abcdef") != std::string::npos) {
    return Error::bad_input(
        "\"{:.100}\" is not a SHA-256. A file is named by the 64 digits that sha256sum prints, "
        "after PUT /v1/blobs/SHA256 has uploaded it.",
        text);
  }
  return digest;
}

}  // namespace dexmill::storage
