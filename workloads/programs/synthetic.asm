;; An allocation pattern that you state with parameters, without writing a program.
;;
;; Each step makes an array or a string. A surviving array, or a kept slice of a string, takes a
;; random slot in a pool, and what was there dies. The pool is filled first, with arrays that total
;; `live`. A mutation stores a new 16-byte object in a random array of the pool.

.param objects = 1_000_000 in 0..100_000_000_000, "how many arrays and strings, after the pool is filled"
.param min-size = 24B in 24..1G, "bytes in the smallest ordinary object, header included"
.param max-size = 128B in 24..1G, "bytes in the largest; sizes between are equally likely"
.param large-size = 8KB in 24..1G, "bytes in a large object"
.param large-share = 0.001 in 0..1, "share of objects that are large"
.param survival = 0.05 in 0..1, "share of arrays that survive"
.param live = 4MB in 0..1024G, "bytes in the pool at first"
.param mutation = 0.1 in 0..1000, "stores into the pool for each object"
.param text-share = 0.1 in 0..1, "share of objects that are strings, each of which is sliced"
.param slice-length = 16B in 0..1G, "bytes in a slice, or the whole string if that is shorter"
.param slices-kept = 0.05 in 0..1, "share of slices that are kept"
.scale objects
.include <checksum>
.include <letters>
.include <vector>

.const modulus: 2147483647

;; The state of a Lehmer generator, seeded from `random`; and the sizes in words.
.global state, least, choices, large, large-odds

    .reg pool, slots, source, left, debt, size, object, sum, text-odds, keep-odds, survive-odds, rate
    mov r0, 2147483646
    call 1, random
    add r0, r0, 1
    setg state, r0
    call 0, read-sizes
    call 1, letters
    mov source, r0
    loadc r0, text-share
    call 1, odds
    mov text-odds, r0
    loadc r0, slices-kept
    call 1, odds
    mov keep-odds, r0
    loadc r0, survival
    call 1, odds
    mov survive-odds, r0
    loadc r0, mutation
    call 1, odds
    mov rate, r0
    call 0, fill-pool
    mov pool, r0
    len slots, pool

    mov debt, 0
    loadc left, objects
    jmp more?
step:
    call 0, draw-length
    mov size, r0
    call 0, draw
    blt r0, text-odds, make-text
    array object, size, left
    call 0, draw
    blt r0, survive-odds, keep
    jmp mutate
make-text:
    mov r0, source
    mul r1, size, 8
    call 2, sliced-text
    mov object, r0
    call 0, draw
    bge r0, keep-odds, mutate
keep:
    call 0, draw
    mod r0, r0, slots
    set pool, r0, object
mutate:
    add debt, debt, rate
    jmp owed?
store:
    sub debt, debt, modulus
    call 0, draw
    mod r0, r0, slots
    get object, pool, r0
    bisnt object, array, owed?
    pack r0, left
    set object, 0, r0
owed?:
    bge debt, modulus, store
    sub left, left, 1
more?:
    bgt left, 0, step

    mov sum, 0
read:
    sub slots, slots, 1
    get r0, pool, slots
    call 1, weigh
    mov r1, r0
    mov r0, sum
    call 2, checksum
    mov sum, r0
    bgt slots, 0, read
    loadc r0, "checksum"
    mov r1, sum
    tailcall 2, print

;; A number from 1 up to the modulus.
.func draw()
    getg r0, state
    mul r0, r0, 48271
    mod r0, r0, modulus
    setg state, r0
    ret

;; What a draw is below, with a given probability.
.func odds(share)
    mul r0, share, modulus
    int r0, r0
    ret

;; Sets the sizes, and returns the bytes in the largest object.
.func read-sizes()
    .reg low, high, big
    loadc r0, large-share
    call 1, odds
    setg large-odds, r0
    loadc low, min-size
    loadc high, max-size
    loadc big, large-size
    ble low, high, ordered
    loadc r0, "min-size is larger than max-size"
    fail r0
ordered:
    div r0, big, 8
    setg large, r0
    div low, low, 8
    setg least, low
    div r0, high, 8
    sub r0, r0, low
    add r0, r0, 1
    setg choices, r0
    bge big, high, done
    ret high
done:
    ret big

;; The words in the next object, without its header.
.func draw-length()
    call 0, draw
    getg r1, large-odds
    blt r0, r1, big
    call 0, draw
    getg r1, choices
    mod r0, r0, r1
    getg r1, least
    add r0, r0, r1
    sub r0, r0, 1
    ret
big:
    getg r0, large
    sub r0, r0, 1
    ret

.func fill-pool()
    .reg list, room
    call 0, vector-new
    mov list, r0
    loadc room, live
make:
    call 0, draw-length
    array r1, r0, 0
    add r0, r0, 1
    mul r0, r0, 8
    sub room, room, r0
    mov r0, list
    call 2, vector-push
    bgt room, 0, make
    mov r0, list
    call 1, vector-items
    clone r0, r0
    ret

;; The last bytes of a new string, which is the start of `source`.
.func sliced-text(source, length)
    .reg start
    slice source, source, 0, length
    clone source, source
    loadc start, slice-length
    sub start, length, start
    bge start, 0, cut
    mov start, 0
cut:
    slice r0, source, start, length
    ret

;; A text's checksum, or an array's length, number and last mutation.
.func weigh(object)
    .reg total, part
    bis object, array, numbers
    mov r1, object
    mov r0, 0
    tailcall 2, checksum-text
numbers:
    len total, object
    get part, object, 1
    add total, total, part
    get part, object, 0
    bisnt part, array, done
    get part, part, 0
    add total, total, part
done:
    ret total
