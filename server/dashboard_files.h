#pragma once

#include <map>
#include <string_view>

namespace dexmill::server {

// The files of server/dashboard/ and the libraries that they use, by name. The build defines this.
std::map<std::string_view, std::string_view> dashboard_files();

}  // namespace dexmill::server
