// Entities and pairs as a picture, in Graphviz's language or laid out by it.
#include "dot.hpp"

#include <cstdio>
#include <map>
#include <memory>

#include "kith/console/detail/browse.hpp"
#include "kith/query/detail/text.hpp"
#include "table.hpp"

#ifndef _WIN32
#include <spawn.h>
#include <sys/wait.h>

extern "C" char** environ;
#endif

namespace kith::cli {
namespace {

// Graphviz reads escapes and HTML entities even inside quotes, and refuses a very long string.
std::string label(std::string_view name) {
    constexpr std::size_t longest = 200;
    const std::string text = printable(name);
    std::string quoted = "label=\"";
    for (const char c : detail::syntax::cut_to(text, longest)) {
        if (c == '"' || c == '\\') quoted += '\\';
        quoted += c;
        if (c == '&') quoted += "amp;";
    }
    return quoted + (text.size() > longest ? "...\"" : "\"");
}

std::string node_id(Entity entity) { return 'n' + std::to_string(entity.index); }

// A name that two nodes share is told apart by the parent's.
std::string nodes_text(const World& world, const Drawing& drawing) {
    std::map<std::string_view, std::size_t> uses;
    for (const Entity node : drawing.nodes) ++uses[world.name(node)];
    std::string text;
    for (const Entity node : drawing.nodes) {
        const Entity parent = world.parent(node);
        const bool ambiguous = parent && !world.name(node).empty() && uses[world.name(node)] > 1;
        const std::string name =
            (ambiguous ? detail::short_name(world, parent) + '.' : "") + detail::short_name(world, node);
        text += "  " + node_id(node) + " [" + label(name) + (node == drawing.focus ? R"(, fillcolor="#ffe3a3")" : "") +
                "];\n";
    }
    return text;
}

// With several relations, each has a colour and a label.
std::string edges_text(const World& world, const Drawing& drawing) {
    constexpr const char* colours[] = {"#3566a8", "#b5532a", "#2b7d55", "#8248a8", "#8a6d12", "#b03a6e"};
    std::map<Entity, std::string> styles;
    for (const Edge& edge : drawing.edges) styles.try_emplace(edge.relation);
    std::size_t next = 0;
    for (auto& [relation, style] : styles) {
        if (styles.size() == 1) break;
        const char* colour = colours[next++ % std::size(colours)];
        style = " [" + label(detail::short_name(world, relation)) + ", color=\"" + colour + "\", fontcolor=\"" +
                colour + "\"]";
    }
    std::string text;
    for (const Edge& edge : drawing.edges) {
        text += "  " + node_id(edge.source) + " -> " + node_id(edge.target) + styles[edge.relation] + ";\n";
    }
    return text;
}

#ifdef _WIN32

Result<std::string> run_graphviz(const std::string& /*dot*/) {
    return Error{ErrorCode::io, "on Windows, pipe the output of --format dot into 'dot -Tsvg'"};
}

#else

struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
};

// Files stand in for pipes, so that neither process waits for the other, and no shell is involved.
Result<std::string> run_graphviz(const std::string& dot) {
    const std::unique_ptr<std::FILE, CloseFile> input{std::tmpfile()};
    const std::unique_ptr<std::FILE, CloseFile> output{std::tmpfile()};
    if (!input || !output || std::fputs(dot.c_str(), input.get()) < 0 || std::fseek(input.get(), 0, SEEK_SET) != 0) {
        return Error{ErrorCode::io, "could not write a temporary file for Graphviz"};
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input.get()), 0);
    posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), 1);
    char program[] = "dot";
    char format[] = "-Tsvg";
    char* const arguments[] = {program, format, nullptr};
    pid_t child = 0;
    const int failure = posix_spawnp(&child, program, &actions, nullptr, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) return Error{ErrorCode::io, "SVG needs Graphviz's 'dot': install graphviz, or use --format dot"};

    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0 || std::fseek(output.get(), 0, SEEK_SET) != 0) {
        return Error{ErrorCode::io, "Graphviz's 'dot' failed"};
    }
    std::string svg;
    for (int c = 0; (c = std::fgetc(output.get())) != EOF;) svg += static_cast<char>(c);
    return svg;
}

#endif

}  // namespace

std::string to_dot(const World& world, const Drawing& drawing) {
    return R"(digraph kith {
  rankdir=LR;
  node [shape=box, style="rounded,filled", fillcolor="#eef2f8", color="#8894a8", fontname="Helvetica"];
  edge [color="#566278", fontname="Helvetica", fontsize=10];
)" + nodes_text(world, drawing) +
           edges_text(world, drawing) + "}\n";
}

Result<std::string> to_svg(const World& world, const Drawing& drawing) {
    constexpr std::size_t most = 2000;
    if (drawing.nodes.size() > most || drawing.edges.size() > most) {
        return Error{ErrorCode::limit, "the picture has " + counted(drawing.nodes.size(), "node") + " and " +
                                           counted(drawing.edges.size(), "edge") + ", and SVG takes at most " +
                                           std::to_string(most) +
                                           " of each: narrow it with --from and --depth, or use --format dot"};
    }
    return run_graphviz(to_dot(world, drawing));
}

}  // namespace kith::cli
