// Line editing, history and completion, by libedit.
#include "line_reader.hpp"

#if KITH_HAS_LIBEDIT

#include <histedit.h>

#include <algorithm>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "completion.hpp"

namespace kith::cli {
namespace {

// Empty if history is not to be kept.
std::filesystem::path history_file() {
    if (const char* chosen = std::getenv("KITH_HISTORY")) return chosen;
    if (const char* state = std::getenv("XDG_STATE_HOME"); state && *state)
        return std::filesystem::path{state} / "kith/history";
    if (const char* home = std::getenv("HOME"); home && *home)
        return std::filesystem::path{home} / ".local/state/kith/history";
    return {};
}

void list_candidates(const std::vector<std::string>& candidates) {
    constexpr std::size_t most_shown = 60;
    constexpr std::size_t line_width = 80;
    std::string text;
    std::size_t column = line_width;
    for (std::size_t i = 0; i < std::min(candidates.size(), most_shown); ++i) {
        const std::string word = printable(candidates[i]) + "  ";
        if (column + display_width(word) > line_width) {
            text += '\n';
            column = 0;
        }
        text += word;
        column += display_width(word);
    }
    if (candidates.size() > most_shown) text += "\nand " + std::to_string(candidates.size() - most_shown) + " more";
    std::puts(text.c_str());
}

class LineEditor final : public LineReader {
public:
    explicit LineEditor(Completer completer) : completer_{std::move(completer)} {
        // Names are UTF-8, and in the C locale libedit would drop all but ASCII.
        std::setlocale(LC_CTYPE, "");
        if (MB_CUR_MAX == 1) std::setlocale(LC_CTYPE, "C.UTF-8");
        open_history();
        editor_ = el_init("kith", stdin, stdout, stderr);
        el_set(editor_, EL_CLIENTDATA, this);
        el_set(editor_, EL_PROMPT, +[](EditLine* /*editor*/) { return prompt; });
        el_set(editor_, EL_EDITOR, "emacs");
        el_set(editor_, EL_SIGNAL, 1);
        el_set(editor_, EL_HIST, history, history_);
        el_wset(editor_, EL_ADDFN, L"kith-complete", L"Complete a name", on_tab);  // el_set would leak the texts
        bind("^I", "kith-complete");
        bind("^R", "em-inc-search-prev");
        bind("^W", "ed-delete-prev-word");
        bind("\\e[3~", "ed-delete-next-char");
        el_source(editor_, nullptr);
    }
    LineEditor(const LineEditor&) = delete;
    LineEditor& operator=(const LineEditor&) = delete;
    ~LineEditor() override {
        el_end(editor_);
        history_end(history_);
    }

    std::optional<std::string> read() override {
        const InterruptScope abandons_the_line;
        int length = 0;
        const char* typed = el_gets(editor_, &length);
        if (!typed) {
            std::puts("");
            el_reset(editor_);
            return interrupted() ? std::optional<std::string>{""} : std::nullopt;
        }
        std::string line = typed;
        if (line.ends_with('\n')) line.pop_back();
        if (!line.empty()) remember(line);
        return line;
    }

private:
    void bind(const char* key, const char* action) { el_set(editor_, EL_BIND, key, action, nullptr); }

    // History is a convenience: a file that cannot be read or written is no error.
    void open_history() {
        constexpr int lines_kept = 1000;
        HistEvent event;
        history(history_, &event, H_SETSIZE, lines_kept);
        history(history_, &event, H_SETUNIQUE, 1);
        if (file_.empty()) return;
        std::error_code ignored;
        std::filesystem::create_directories(file_.parent_path(), ignored);
        history(history_, &event, H_LOAD, file_.c_str());
    }

    void remember(const std::string& line) {
        HistEvent event;
        history(history_, &event, H_ENTER, line.c_str());
        if (!file_.empty()) history(history_, &event, H_SAVE, file_.c_str());
    }

    static unsigned char on_tab(EditLine* editor, int /*key*/) {
        LineEditor* self = nullptr;
        el_get(editor, EL_CLIENTDATA, &self);
        const LineInfo* info = el_line(editor);
        const std::string line{info->buffer, info->cursor};
        const Completion completion = self->completer_(line);
        if (completion.candidates.empty()) return CC_ERROR;
        const std::string replaced = line.substr(completion.start);
        if (replaced == completion.replacement && completion.candidates.size() > 1) {
            list_candidates(completion.candidates);
            return CC_REDISPLAY;
        }
        el_deletestr(editor, static_cast<int>(std::mbstowcs(nullptr, replaced.c_str(), 0)));
        el_insertstr(editor, completion.replacement.c_str());
        return CC_REFRESH;
    }

    Completer completer_;
    std::filesystem::path file_ = history_file();
    ::History* history_ = history_init();
    EditLine* editor_ = nullptr;
};

}  // namespace

std::unique_ptr<LineReader> make_line_editor(const Completer& completer) {
    return std::make_unique<LineEditor>(completer);
}

}  // namespace kith::cli

#endif
