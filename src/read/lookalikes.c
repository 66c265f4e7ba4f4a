#include "read/lookalikes.h"

#include "io/xml.h"

#define EXECUTABLE "not a profile; name it with --binary or --symbol-path, after the profile"
#define LEGACY_PPROF "profile in a legacy pprof format; convert it with 'go tool pprof -proto'"
#define MAGIC(bytes)                                                                               \
    { bytes, sizeof(bytes) - 1 }

const char *lookalike_by_content(struct text head) {
    static const struct {
        struct text magic;
        const char *what;
    } kinds[] = {
        {MAGIC("\177ELF"), "an ELF file, " EXECUTABLE},
        {MAGIC("\xCF\xFA\xED\xFE"), "a Mach-O file, " EXECUTABLE},
        {MAGIC("MZ\x90\0"), "a PE file, " EXECUTABLE},
        {MAGIC("MZx\0"), "a PE file, " EXECUTABLE},
        {MAGIC("DTiJ"), "a jitdump file, not a profile; name it with --jit-map, after the profile"},
        {MAGIC("heap profile:"), "a heap " LEGACY_PPROF},
        {MAGIC("--- contentionz"), "a contention " LEGACY_PPROF},
        {MAGIC("--- threadz"), "a thread " LEGACY_PPROF},
        {MAGIC("\0\0\0\0\0\0\0\0\3\0\0\0\0\0\0\0"), "a gperftools CPU " LEGACY_PPROF},
        {MAGIC("\0\0\0\0\3\0\0\0\0\0\0\0"), "a gperftools CPU " LEGACY_PPROF},
        {MAGIC("JAVA PROFILE 1.0"), "a Java heap dump, not a profile; record a JFR file instead"},
        {MAGIC("gmon\1"), "gprof output, which has no call stacks and which profq does not read"},
        {MAGIC("Nettrace"),
         "a .NET trace; convert it with 'dotnet-trace convert --format speedscope'"},
        {MAGIC("SIMPLEPERF"), "a simpleperf protobuf report; use the text of report_sample.py"},
        {MAGIC("PK\3\4"), "a zip archive; unpack it first"},
        {MAGIC("\3757zXZ\0"), "packed with xz; unpack it first: xz -dc FILE | profq -"},
        {MAGIC("BZh91AY"), "packed with bzip2; unpack it first: bzip2 -dc FILE | profq -"},
        {MAGIC("\4\"M\x18"), "packed with lz4; unpack it first: lz4 -dc FILE | profq -"},
        {MAGIC("\xFF\xFE\0\0"), "UTF-32 text; save it as UTF-8"},
        {MAGIC("\0\0\xFE\xFF"), "UTF-32 text; save it as UTF-8"},
        {MAGIC("{'"), "not JSON, whose strings have double quotes; in Python, use json.dump"},
        {MAGIC("<?xml"), "XML, but neither a flame graph nor an export of xctrace"},
        {MAGIC("<!DOCTYPE"), "a web page, not a profile"},
        {MAGIC("<!doctype"), "a web page, not a profile"},
        {MAGIC("version https://git-lfs"), "a Git LFS pointer; fetch the file with 'git lfs pull'"},
    };
    struct text root = xml_root_name(head);
    if (text_is(root, "svg") || text_is(root, "trace-query-result") || text_is(root, "trace-toc"))
        return NULL; // a reader tells what these are
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(text_head(head, kinds[i].magic.len), kinds[i].magic))
            return kinds[i].what;
    enum { TAR_MAGIC_AT = 257 };
    if (head.len > TAR_MAGIC_AT && head.data[TAR_MAGIC_AT - 1] == '\0' &&
        text_starts_with(text_after(head, TAR_MAGIC_AT), "ustar"))
        return "a tar archive; unpack it first";
    return NULL;
}

const char *lookalike_by_json_key(const char *key_path) {
    if (strcmp(key_path, "snapshot") == 0 || strcmp(key_path, "edges") == 0)
        return "a V8 heap snapshot, not a profile; record one with 'node --heap-prof'";
    if (strcmp(key_path, "string_table") == 0)
        return "a samply symbol sidecar, not a profile; give the profile that lies beside it";
    return NULL;
}
