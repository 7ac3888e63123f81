// As much of Metal's library as naga's output for the step shaders uses, in CUDA. Textures are read with `tex` and
// written with `sust`, as a graphics driver would do it.
typedef unsigned int uint;

namespace metal {
using ::uint;

template <class T, int N> struct vec;
template <class T> struct alignas(2 * sizeof(T)) vec<T, 2> {
    T x, y;
    vec() = default;
    explicit vec(T all) : x(all), y(all) {}
    vec(T x, T y) : x(x), y(y) {}
    template <class U> explicit vec(vec<U, 2> other) : x(other.x), y(other.y) {}
    T operator[](int i) const { return i == 0 ? x : y; }
    template <class F> static vec each(F f) { return vec(f(0), f(1)); }
};
template <class T> struct vec<T, 3> {
    T x, y, z;
    vec() = default;
    explicit vec(T all) : x(all), y(all), z(all) {}
    vec(T x, T y, T z) : x(x), y(y), z(z) {}
    vec(::uint3 id) : x(id.x), y(id.y), z(id.z) {}
    T operator[](int i) const { return i == 0 ? x : i == 1 ? y : z; }
    template <class F> static vec each(F f) { return vec(f(0), f(1), f(2)); }
};
template <class T> struct alignas(4 * sizeof(T)) vec<T, 4> {
    T x, y, z, w;
    vec() = default;
    explicit vec(T all) : x(all), y(all), z(all), w(all) {}
    vec(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}
    T operator[](int i) const { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
    vec<T, 2> xy() const { return vec<T, 2>(x, y); }
    vec<T, 2> zw() const { return vec<T, 2>(z, w); }
    template <class F> static vec each(F f) { return vec(f(0), f(1), f(2), f(3)); }
};
typedef vec<uint, 2> uint2;
typedef vec<int, 2> int2;
typedef vec<bool, 2> bool2;
typedef vec<uint, 3> uint3;
typedef vec<uint, 4> uint4;

#define LANEWISE(R, op) \
    template <class T, int N> vec<R, N> operator op(vec<T, N> a, vec<T, N> b) { \
        return vec<R, N>::each([&](int i) { return R(a[i] op b[i]); }); \
    } \
    template <class T, int N> vec<R, N> operator op(vec<T, N> a, T b) { return a op vec<T, N>(b); }
LANEWISE(T, +) LANEWISE(T, -) LANEWISE(T, /) LANEWISE(T, &) LANEWISE(T, |) LANEWISE(T, ^) LANEWISE(T, <<) LANEWISE(T, >>)
LANEWISE(T, *) LANEWISE(bool, ==) LANEWISE(bool, !=)
template <class T, int N> vec<T, N> operator~(vec<T, N> a) { return a ^ ~T(0); }
template <class T, int N> void operator|=(vec<T, N>& a, vec<T, N> b) { a = a | b; }
template <class T, int N> void operator&=(vec<T, N>& a, vec<T, N> b) { a = a & b; }
template <class T, int N> void operator-=(vec<T, N>& a, vec<T, N> b) { a = a - b; }

template <class T> T select(T a, T b, bool second) { return second ? b : a; }
template <class T, int N> vec<T, N> select(vec<T, N> a, vec<T, N> b, vec<bool, N> second) {
    return vec<T, N>::each([&](int i) { return second[i] ? b[i] : a[i]; });
}
template <class T, int N> vec<T, N> select(vec<T, N> a, vec<T, N> b, bool second) {
    return select(a, b, vec<bool, N>(second));
}
template <class T, int N> vec<T, N> select(vec<T, N> a, T b, vec<bool, N> second) {
    return select(a, vec<T, N>(b), second);
}
bool all(vec<bool, 2> lanes) { return lanes.x && lanes.y; }
uint popcount(uint bits) { return __popc(bits); }
uint ctz(uint bits) { return __clz(__brev(bits)); }
using ::max;
using ::min;
uint clamp(uint value, uint least, uint most) { return min(max(value, least), most); }

enum class access { sample, write };
template <class T, access> struct texture2d_array {
    unsigned long long handle;
    uint4 read(uint2 at, uint layer, int) const {
        uint4 t;
        asm("tex.level.a2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6, %7, %7}], 0;"
            : "=r"(t.x), "=r"(t.y), "=r"(t.z), "=r"(t.w) : "l"(handle), "r"(layer), "r"(at.x), "r"(at.y));
        return t;
    }
    void write(uint4 t, uint2 at, uint layer) const {
        asm volatile("sust.b.a2d.v4.b32.zero [%0, {%1, %2, %3, %3}], {%4, %5, %6, %7};"
            :: "l"(handle), "r"(layer), "r"(16 * at.x), "r"(at.y), "r"(t.x), "r"(t.y), "r"(t.z), "r"(t.w));
    }
};

template <class T, access> struct texture2d {
    unsigned long long handle;
    uint4 read(uint2 at, int) const {
        uint4 t;
        asm("tex.level.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}], 0;"
            : "=r"(t.x), "=r"(t.y), "=r"(t.z), "=r"(t.w) : "l"(handle), "r"(at.x), "r"(at.y));
        return t;
    }
    void write(uint4 t, uint2 at) const {
        asm volatile("sust.b.2d.v4.b32.zero [%0, {%1, %2}], {%3, %4, %5, %6};"
            :: "l"(handle), "r"(16 * at.x), "r"(at.y), "r"(t.x), "r"(t.y), "r"(t.z), "r"(t.w));
    }
};

typedef uint atomic_uint;
constexpr int memory_order_relaxed = 0;
uint atomic_fetch_add_explicit(uint* at, uint value, int) { return atomicAdd(at, value); }
uint atomic_fetch_or_explicit(uint* at, uint value, int) { return atomicOr(at, value); }
uint atomic_load_explicit(uint* at, int) { return *(volatile uint*)at; }
void atomic_store_explicit(uint* at, uint value, int) { *(volatile uint*)at = value; }

enum class mem_flags { mem_threadgroup };
void threadgroup_barrier(mem_flags) { __syncthreads(); }
}

template <class To, class From> To as_type(From value) { return To(value); }
