#include "api/diff_text.h"
#include "api/history_client.h"
#include "cli/commands.h"

namespace dexmill::cli {

Status diff(const DiffArguments& arguments) {
  TRY(api::check_name("--app", arguments.app));
  TRY(api::check_name("--head", arguments.head));
  const api::Client client = TRY(api::Client::make(arguments.server, {}));
  const api::HistoryClient history(client, arguments.app);
  std::string base = arguments.base.build;
  if (base.empty() == arguments.base.branch.empty()) {
    return Error::bad_input("give either --base BUILD or --base-branch NAME.");
  }
  if (base.empty()) {
    // `--head` may be a job's id, and the server says of which build.
    const api::Diff itself =
        TRY(history.diff(arguments.head, arguments.head, arguments.variant, 1));
    base = TRY(history.find_base(arguments.base, itself.head.build, arguments.variant)).id;
  }
  const api::Diff diff =
      TRY(history.diff(base, arguments.head, arguments.variant, arguments.limit));
  fmt::print("{}", arguments.json       ? api::diff_to_json(diff)
                   : arguments.markdown ? api::diff_to_markdown(diff)
                                        : api::diff_to_plain_text(diff));
  return {};
}

}  // namespace dexmill::cli
