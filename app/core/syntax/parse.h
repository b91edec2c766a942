// tree-sitter, as this folder uses it. No other folder may include this.
#pragma once

#include <tree_sitter/api.h>

#include <chrono>
#include <memory>
#include <string>

namespace warpstep::syntax {

using Tree = std::unique_ptr<TSTree, decltype(&ts_tree_delete)>;
using Deadline = std::chrono::steady_clock::time_point;

/// Null when the deadline passes, or the text has more than about a million tokens. Any bytes will do.
Tree parse(std::string text, Deadline deadline);

/// Whether the grammar has this word as a token of its own.
bool is_keyword(std::string_view word);

/// Calls `visit(node)` in the order of the text, and goes into a node if that returns true. It does not recurse.
void walk(TSNode root, auto visit) {
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  for (bool is_done = false; !is_done;) {
    if (visit(ts_tree_cursor_current_node(&cursor)) && ts_tree_cursor_goto_first_child(&cursor)) continue;
    while (!is_done && !ts_tree_cursor_goto_next_sibling(&cursor)) is_done = !ts_tree_cursor_goto_parent(&cursor);
  }
  ts_tree_cursor_delete(&cursor);
}

}  // namespace warpstep::syntax
