;; Merge-sorts arrays through views, and keeps a view of the least few elements of each.
;;
;; It stresses array slices. A view must share, because a store through it is a store to its parent,
;; so no policy helps: each kept view pins a whole array, and the records in it.

.param rounds = 40 in 0..10_000_000, "how many arrays"
.param length = 1000 in 0..100_000_000, "elements in each"
.param keep = 8 in 0..100_000_000, "elements kept of each"
.scale rounds
.include <checksum>

.record item(key)

    .reg total, size, least, kept, round, items, index, sum
    loadc total, rounds
    loadc size, length
    loadc least, keep
    ble least, size, fits
    mov least, size
fits:
    array kept, total, nil
    mov round, 0
    jmp unsorted?
next-array:
    mov r0, size
    call 1, random-items
    mov items, r0
    call 1, sort
    slice r0, items, 0, least
    set kept, round, r0
    add round, round, 1
unsorted?:
    blt round, total, next-array

    mov sum, 0
    mul total, total, least
    mov index, 0
    jmp unread?
read:
    div r1, index, least
    get items, kept, r1
    mod r1, index, least
    get r1, items, r1
    getf r1, r1, item.key
    mov r0, sum
    call 2, checksum
    mov sum, r0
    add index, index, 1
unread?:
    blt index, total, read
    loadc r0, "kept"
    mov r1, total
    loadc r2, "items, checksum"
    mov r3, sum
    tailcall 4, print

.func random-items(r0)
    .reg size, items, index
    mov size, r0
    array items, size, nil
    mov index, 0
    jmp more?
make:
    mov r0, 1_000_000
    call 1, random
    record r0, item, r0
    set items, index, r0
    add index, index, 1
more?:
    blt index, size, make
    ret items

;; Sorts a view in place. Only its first half is copied out for the merge.
.func sort(r0)
    .reg view, size, half, left, i, j, out, a, b, key-a, key-b
    mov view, r0
    len size, view
    blt size, 2, done
    div half, size, 2
    slice left, view, 0, half
    mov r0, left
    call 1, sort
    slice r0, view, half, size
    call 1, sort
    clone left, left
    mov i, 0
    mov j, half
    mov out, 0
merge:
    get a, left, i
    bge j, size, take-left
    get b, view, j
    getf key-a, a, item.key
    getf key-b, b, item.key
    ble key-a, key-b, take-left
    set view, out, b
    add j, j, 1
    add out, out, 1
    jmp merge
take-left:
    set view, out, a
    add out, out, 1
    add i, i, 1
    blt i, half, merge
done:
    ret nil
