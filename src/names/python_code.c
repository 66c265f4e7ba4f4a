#include "names/python_code.h"

#include "names/package.h"

// Names that a program is likely to give a file of its own, such as `test` or `code`, are left out.
static const char STANDARD_MODULES[] =
    "__future__ _collections_abc _compression _pydatetime _pydecimal _pyio _strptime "
    "_threading_local _weakrefset abc argparse ast base64 bdb bisect bz2 cProfile calendar "
    "codecs codeop compileall configparser contextlib contextvars copy copyreg csv dataclasses "
    "datetime decimal difflib dis doctest enum filecmp fileinput fnmatch fractions ftplib "
    "functools genericpath getopt getpass gettext glob graphlib gzip hashlib heapq hmac imaplib "
    "inspect ipaddress keyword linecache locale lzma mimetypes ntpath numbers opcode operator "
    "optparse os pdb pickle pkgutil platform plistlib posixpath pprint pstats pydoc queue "
    "quopri random reprlib runpy sched selectors shelve shlex shutil signal smtplib socket "
    "socketserver sre_compile sre_constants sre_parse ssl statistics struct subprocess tarfile "
    "tempfile textwrap threading timeit tokenize traceback tracemalloc typing uuid warnings "
    "weakref webbrowser zipimport six typing_extensions";

// Those that are folders, in some version at least.
static const char STANDARD_PACKAGES[] =
    "asyncio collections concurrent ctypes curses dbm email encodings html http importlib json "
    "logging multiprocessing pathlib re sqlite3 string sysconfig tkinter tomllib unittest "
    "urllib wsgiref xml xmlrpc zipfile zoneinfo";

// Widely installed packages. These count only as folders.
static const char PACKAGES[] =
    "IPython OpenSSL PIL _distutils_hack _pytest accelerate aiohttp alembic amqp anyio arrow "
    "asgiref "
    "astroid astropy asyncpg attr attrs babel billiard black bleach bokeh boto3 botocore bs4 "
    "cachetools cattrs celery certifi cffi chardet charset_normalizer click cloudpickle colorama "
    "coverage cryptography cv2 dask datasets dateutil ddtrace distributed django dns docutils "
    "dotenv elasticsearch eventlet faker falcon fastapi filelock flask fontTools fsspec gensim "
    "geopandas gevent google graphene graphql greenlet grpc gunicorn h11 h2 h5py html5lib httpcore "
    "httpx huggingface_hub hypothesis idna imageio importlib_metadata ipykernel itsdangerous jax "
    "jedi jinja2 jmespath joblib jsonschema jupyter_client jwt kafka keras kombu kubernetes "
    "langchain langchain_core lark lightgbm lightning llvmlite loguru lxml mako markdown "
    "markdown_it markupsafe marshmallow matplotlib mistune more_itertools mpmath msgpack mypy "
    "networkx nltk numba numpy openai openpyxl opentelemetry packaging pandas paramiko parso "
    "peewee pendulum pip pkg_resources plotly pluggy ply polars prometheus_client prompt_toolkit "
    "psutil psycopg psycopg2 pyarrow pycparser pydantic pydantic_core pygame pygments pylint "
    "pymongo pymysql pyparsing pypdf pyspark pytest pytorch_lightning pytz ray redis referencing "
    "regex reportlab requests rest_framework rich ruamel s3transfer sanic scipy scrapy seaborn "
    "sentry_sdk setuptools shapely simplejson skimage sklearn sortedcontainers soupsieve spacy "
    "sphinx sqlalchemy sqlparse starlette statsmodels structlog sympy tabulate tenacity tensorflow "
    "tokenizers toml tomli tomlkit toolz torch torchvision tornado tqdm traitlets transformers "
    "trio "
    "triton twisted typer urllib3 uvicorn uvloop websockets werkzeug wrapt xarray xgboost yaml "
    "yarl "
    "zmq";

enum { IS_MODULE = 1, IS_PACKAGE = 2, IS_DEPENDENCY = 4 };

struct python_code {
    const struct profile *profile;
    struct string_pool names;
    struct id_map kinds;   // by name
    string_id *package_of; // by function; 0 unless its path is short
    bool *is_top_level;    // by function: the body of a module
    bool *is_importer;     // by function: the machinery behind `import`
};

static void add_names(struct python_code *code, const char *list, uint32_t kind) {
    struct text words = text_of(list);
    for (struct text word; text_split(&words, ' ', &word);)
        *id_map_at(&code->kinds, string_pool_intern(&code->names, word)) = kind;
}

static bool is_short_path(struct text file) {
    return file_is_python(file) && !strchr("/<", file.data[0]) && !text_find(file, ":");
}

// `<string>`, `<template>` or `<built-in>`, but not what was typed at a prompt.
static bool is_generated(struct text file) {
    return text_starts_with(file, "<") && text_ends_with(file, ">") && !text_is(file, "<stdin>") &&
           !text_find(file, "python-input-");
}

static void judge_by_name(struct python_code *code, bool *own) {
    const struct profile *profile = code->profile;
    LOCAL_BUFFER(scratch);
    for (function_id id = 1; id < profile->functions.len; id++) {
        struct text file = profile_text(profile, profile->functions.items[id].file);
        code->is_top_level[id] = strcmp(profile_function_name(profile, id), "<module>") == 0;
        code->is_importer[id] = text_starts_with(file, "<frozen importlib._bootstrap");
        own[id] = own[id] && !is_generated(file);
        if (!is_short_path(file))
            continue;
        code->package_of[id] =
            string_pool_intern(&code->names, package_of_function(profile, id, &scratch));
        uint32_t kind = id_map_get(&code->kinds, code->package_of[id]);
        if (kind & (text_base_name(file).len < file.len ? IS_PACKAGE : IS_MODULE))
            own[id] = false;
    }
}

// A library may call a program's code, and load it by name, but an `import` at the top of one of
// its modules can only name another library.
static void find_dependencies(struct python_code *code, const bool *own) {
    const struct profile *profile = code->profile;
    const struct stack_node *nodes = profile->stacks.nodes.items;
    OWNED bool *library_imports = NEW_ZEROED(bool, profile->stacks.nodes.len);
    for (size_t id = 1; id < profile->stacks.nodes.len; id++) {
        function_id function = profile->frames.items[nodes[id].frame].site.function;
        function_id caller = profile->frames.items[nodes[nodes[id].parent].frame].site.function;
        string_id package = code->package_of[function];
        if (code->is_importer[function]) {
            library_imports[id] = library_imports[nodes[id].parent];
        } else if (package && code->is_top_level[function]) {
            if (library_imports[nodes[id].parent] && code->is_importer[caller])
                *id_map_at(&code->kinds, package) |= IS_DEPENDENCY;
            library_imports[id] =
                !own[function] || id_map_get(&code->kinds, package) & IS_DEPENDENCY;
        }
    }
}

// `python -c` runs a string, which is then the program.
static void own_command(const struct profile *profile, bool *own) {
    string_id command = 0;
    for (size_t id = 1; id < profile->stacks.nodes.len && !command; id++) {
        struct stack_node node = profile->stacks.nodes.items[id];
        if (node.parent)
            continue;
        string_id file =
            profile->functions.items[profile->frames.items[node.frame].site.function].file;
        command = text_is(profile_text(profile, file), "<string>") ? file : 0;
    }
    for (function_id id = 1; command && id < profile->functions.len; id++)
        own[id] = own[id] || profile->functions.items[id].file == command;
}

static bool has_python(const struct profile *profile) {
    VECTOR_EACH (function, &profile->functions) {
        if (file_is_python(profile_text(profile, function->file)))
            return true;
    }
    return false;
}

void python_code_disown(const struct profile *profile, bool *own) {
    if (!has_python(profile))
        return;
    size_t count = profile->functions.len;
    OWNED string_id *package_of = NEW_ZEROED(string_id, count);
    OWNED bool *is_top_level = NEW_ZEROED(bool, count);
    OWNED bool *is_importer = NEW_ZEROED(bool, count);
    struct python_code code = {.profile = profile,
                               .package_of = package_of,
                               .is_top_level = is_top_level,
                               .is_importer = is_importer};
    add_names(&code, STANDARD_MODULES, IS_MODULE);
    add_names(&code, STANDARD_PACKAGES, IS_MODULE | IS_PACKAGE);
    add_names(&code, PACKAGES, IS_PACKAGE);
    judge_by_name(&code, own);
    find_dependencies(&code, own);
    for (function_id id = 1; id < count; id++)
        own[id] = own[id] && !(id_map_get(&code.kinds, package_of[id]) & IS_DEPENDENCY);
    own_command(profile, own);
    string_pool_free(&code.names);
    id_map_free(&code.kinds);
}
