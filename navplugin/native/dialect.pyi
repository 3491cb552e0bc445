"""The C types and operations that kernels are written with.

A module that imports this one is a kernel source: `building/weave.py` compiles it into
`navplugin._kernels`. There is no `dialect.py`, so a kernel can never run interpreted.

In a kernel source `int`, `float` and `bool` are C's int, double and int, and a class is a final
extension type whose fields start as zero, and which frees what they own. `//` and `%` are Python's,
for whole numbers only. `/` on two of them is C's, which rounds towards zero.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Annotated, Any, Generic, Protocol, TypeAlias, TypeVar, dataclass_transform

_T = TypeVar("_T")
_F = TypeVar("_F", bound=Callable[..., Any])

Byte: TypeAlias = int
Short: TypeAlias = int
Long: TypeAlias = int
Unsigned: TypeAlias = int
Single: TypeAlias = float

Ref: TypeAlias = Annotated[_T, "a pointer to one value"]
Owned: TypeAlias = Annotated[_T, "an `Array` from `allocate`, or NULL, which is freed with whatever holds it"]
Borrowed: TypeAlias = Annotated[_T, "a shallow copy of a `List` or a struct, whose memory is another's"]
Readable: TypeAlias = Annotated[_T, "a field that Python may read"]

NULL: Any
nogil: AbstractContextManager[None]

class Array(Generic[_T]):
    """A pointer to several values. `Annotated[Array[T], n]` holds n of them in place."""

    def __getitem__(self, index: int) -> _T: ...
    def __setitem__(self, index: int, value: _T) -> None: ...
    def __add__(self, offset: int) -> Array[_T]: ...

class List(Generic[_T]):
    """A growing array, which owns its `items`. Growing it moves them."""

    items: Array[_T]
    size: int
    capacity: int

class _Run(Protocol[_T]):
    items: Array[_T]
    size: int

@dataclass_transform()
def struct(cls: type[_T]) -> type[_T]:
    """Make a C struct, which is copied on assignment. `Point(*place)` takes a value for each field from a sequence."""

def kernel(function: _F) -> _F:
    """Make a C function that needs no GIL and cannot raise."""

def direct(function: _F) -> _F:
    """Let kernel sources call a function that uses Python objects without going through Python, which still can."""

def ref(value: _T) -> _T:
    """Take the address of a value."""

def value_of(pointer: Ref[_T]) -> _T:
    """Copy the value at an address."""

def store(pointer: Ref[_T], value: _T) -> None:
    """Overwrite the value at an address."""

def has_same_bytes(first: Ref[_T], second: Ref[_T]) -> bool:
    """Compare two values, but not what they point to. Padding can make equal ones differ."""

def address_of(thing: object) -> Long:
    """Return a `Ref`, an `Array` or a Python object as a number for `prefetch`."""

def prefetch(address: Long, size: int) -> None:
    """Have the processor start to load some bytes into its cache. This reads nothing, so any address will do."""

def blank(kind: type[_T]) -> _T:
    """Return a struct with every field zero."""

def allocate(kind: type[_T], count: int) -> Array[_T]:
    """Return `count` zeroed values, for the caller to free."""

def append(kind: type[_T], to: Ref[List[_T]], value: _T) -> None: ...
def pop(kind: type[_T], values: Ref[List[_T]]) -> _T:
    """Remove and return the last item of a list that is not empty."""

def resize(kind: type[_T], values: Ref[List[_T]], size: int) -> None:
    """Set a list's size. New items are zero."""

def items_of(values: Ref[_Run[_T]]) -> Iterator[_T]:
    """In a `for` statement, give a copy of each item of a list. Its size is read only at the start."""

def refs_of(values: Ref[_Run[_T]]) -> Iterator[Ref[_T]]:
    """Do the same, but give each item's address."""

def release(kind: type[_T], value: Ref[_T]) -> None:
    """Free every `List` and `Owned` array in a value, at any depth, and leave them empty."""

def deep_copy(kind: type[_T], source: Ref[_T], target: Ref[_T]) -> None:
    """Make one value a copy of another. Its lists stay its own, and their memory is used again."""

def contents(kind: type[_T], data: bytes) -> Array[_T]:
    """View bytes as an array, for as long as the bytes live."""

def sizeof(kind: type[Any]) -> int: ...
def free(memory: Array[Any]) -> None: ...
def memory_held() -> float:
    """Return the bytes that all kernels of the process hold."""

def allow_memory(total: float) -> None:
    """Have `has_memory` take the machine to have no more than so many bytes."""

def has_memory(more: float) -> bool:
    """Say whether that many more bytes can be had, with a margin. A failed allocation is fatal, so ask in time."""

def stage_of(stage: Ref[int]) -> int:
    """Read a number that threads share. Whatever was written before it was advanced can then be read too."""

def advance_stage(stage: Ref[int], known: int) -> bool:
    """Add 1 to such a number if it has a known value, and say whether it had. Of several threads, one succeeds."""

def to_int(value: float) -> int:
    """Round towards zero."""

def floor(value: float) -> float: ...
def ceil(value: float) -> float: ...
def sqrt(value: float) -> float: ...
def fabs(value: float) -> float: ...
