//! The Python that first had a name of the standard library. Top-level modules are not listed, since
//! [`is_standard_library`](crate::is_standard_library) knows those.

use foldhash::HashMap;
use std::sync::LazyLock;

/// Each row has the minor version of a Python 3, a module, and the names that it gained. All of `typing`
/// is here, and of other modules the names that are used most.
const ADDED: [(u8, &str, &str); 29] = [
    (8, "functools", "cached_property singledispatchmethod"),
    (8, "importlib", "metadata"),
    (8, "math", "comb dist isqrt perm prod"),
    (8, "multiprocessing", "shared_memory"),
    (
        8,
        "typing",
        "Final Literal Protocol SupportsIndex TypedDict final get_args get_origin runtime_checkable",
    ),
    (9, "argparse", "BooleanOptionalAction"),
    (9, "asyncio", "to_thread"),
    (9, "functools", "cache"),
    (9, "importlib.resources", "as_file files"),
    (9, "types", "GenericAlias"),
    (9, "typing", "Annotated"),
    (10, "contextlib", "aclosing"),
    (10, "dataclasses", "KW_ONLY"),
    (10, "itertools", "pairwise"),
    (
        10,
        "types",
        "EllipsisType NoneType NotImplementedType UnionType",
    ),
    (
        10,
        "typing",
        "Concatenate ParamSpec ParamSpecArgs ParamSpecKwargs TypeAlias TypeGuard is_typeddict",
    ),
    (11, "asyncio", "Runner TaskGroup timeout"),
    (11, "contextlib", "chdir"),
    (11, "datetime", "UTC"),
    (11, "enum", "ReprEnum StrEnum"),
    (11, "http", "HTTPMethod"),
    (
        11,
        "typing",
        "LiteralString Never NotRequired Required Self TypeVarTuple Unpack assert_never assert_type clear_overloads dataclass_transform get_overloads reveal_type",
    ),
    (12, "collections.abc", "Buffer"),
    (12, "itertools", "batched"),
    (12, "typing", "TypeAliasType override"),
    (
        13,
        "typing",
        "NoDefault ReadOnly TypeIs get_protocol_members is_protocol",
    ),
    (13, "warnings", "deprecated"),
    (14, "typing", "evaluate_forward_ref"),
    (15, "typing", "NoExtraItems TypeForm disjoint_base"),
];

static FIRST_MINORS: LazyLock<HashMap<&str, Vec<(&str, u8)>>> = LazyLock::new(|| {
    let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
    for (minor, module, names) in ADDED {
        for name in names.split(' ') {
            by_name.entry(name).or_default().push((module, minor));
        }
    }
    by_name
});

/// The minor version of the first Python 3 whose `module` has `name`, if that is known and later than 3.7.
pub fn first_minor_with(module: &str, name: &str) -> Option<u8> {
    let mut modules = FIRST_MINORS.get(name)?.iter();
    modules.find(|it| it.0 == module).map(|it| it.1)
}

/// Whether any module has gained this name. This is cheaper than finding out which module is meant.
pub(crate) fn may_be_new(name: &str) -> bool {
    FIRST_MINORS.contains_key(name)
}
