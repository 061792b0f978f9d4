;; Trees built top-down and bottom-up, beside a long-lived tree and an array of floats.
;;
;; This is the shape of Ellis, Kovac and Boehm's GCBench. Building top-down stores young nodes in
;; older ones, so it stresses the write barrier. The last tree of each kind and depth is counted,
;; so that a damaged heap shows.

.param depth = 15 in 0..40, "depth of the long-lived tree"

.const
    float-bytes: 4_000_000
    floats-set: 250_000

.record node(left, right, i, j)

    .reg most, kept, floats, index, value, budget, level, trees, left, down
    loadc most, depth
    add r0, most, 2
    call 1, bottom-up
    mov r0, most
    call 1, new-top-down
    mov kept, r0

    buffer floats, float-bytes
    mov index, 0
reciprocals:
    add value, index, 1
    float value, value
    div value, 1, value
    setfloat floats, index, value
    add index, index, 1
    blt index, floats-set, reciprocals

    add r0, most, 2
    call 1, size
    mul budget, r0, 2
    mov level, 4
levels:
    bgt level, most, finish
    mov r0, level
    call 1, size
    div trees, budget, r0

    mov left, trees
top:
    mov r0, level
    call 1, new-top-down
    sub left, left, 1
    bgt left, 0, top
    call 1, count
    mov down, r0

    mov left, trees
bottom:
    mov r0, level
    call 1, bottom-up
    sub left, left, 1
    bgt left, 0, bottom
    call 1, count

    mov r6, r0
    loadc r0, "depth"
    mov r1, level
    loadc r2, "trees"
    mov r3, trees
    loadc r4, "nodes"
    mov r5, down
    call 7, print
    add level, level, 2
    jmp levels

finish:
    mov r0, kept
    call 1, count
    mov r1, r0
    loadc r0, "kept"
    getfloat r2, floats, 999
    call 3, print
    ret

;; The number of nodes in a full tree.
.func size(depth)
    shl r0, 2, depth
    sub r0, r0, 1
    ret

.func new-top-down(depth)
    record r1, node, false, false, 0, 0
    tailcall 2, top-down

;; Gives the node in r1 descendants to the depth in r0, and returns it.
.func top-down(r0, r1)
    .reg parent, below, right
    ble r0, 0, done
    mov parent, r1
    sub below, r0, 1
    record r1, node, false, false, 0, 0
    record right, node, false, false, 0, 0
    setf parent, node.left, r1
    setf parent, node.right, right
    mov r0, below
    call 2, top-down
    mov r0, below
    mov r1, right
    call 2, top-down
    ret parent
done:
    ret r1

;; A full tree of the depth in r0, children first.
.func bottom-up(r0)
    .reg below, left
    beq r0, 0, leaf
    sub below, r0, 1
    mov r0, below
    call 1, bottom-up
    mov left, r0
    mov r0, below
    call 1, bottom-up
    record r0, node, left, r0, 0, 0
    ret
leaf:
    record r0, node, false, false, 0, 0
    ret

;; The number of nodes in the tree in r0.
.func count(r0)
    .reg tree, left
    mov tree, r0
    getf r0, tree, node.left
    bf r0, leaf
    call 1, count
    mov left, r0
    getf r0, tree, node.right
    call 1, count
    add r0, r0, left
    add r0, r0, 1
    ret
leaf:
    ret 1
