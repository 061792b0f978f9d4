;; Short-lived trees of every size beside one long-lived tree.
;;
;; It stresses allocation of small objects, and the copying of trees that are half built. Every
;; node, a leaf too, has two fields and takes 24 bytes.

.param depth = 15 in 0..40, "depth of the long-lived tree"

.record node(left, right)

    .reg most, kept, level, trees, left, nodes
    loadc most, depth
    add level, most, 1
    mov r0, level
    call 1, build
    call 1, count
    mov r2, r0
    loadc r0, "stretch tree"
    mov r1, level
    call 3, report

    mov r0, most
    call 1, build
    mov kept, r0

    mov level, 4
levels:
    bgt level, most, finish
    sub trees, most, level
    shl trees, 16, trees
    mov left, trees
    mov nodes, 0
tree:
    mov r0, level
    call 1, build
    call 1, count
    add nodes, nodes, r0
    sub left, left, 1
    bgt left, 0, tree
    mov r0, trees
    call 1, write
    loadc r0, "\t trees"
    mov r1, level
    mov r2, nodes
    call 3, report
    add level, level, 2
    jmp levels

finish:
    mov r0, kept
    call 1, count
    mov r2, r0
    loadc r0, "long lived tree"
    mov r1, most
    call 3, report
    ret

;; A full tree, of the depth in r0.
.func build(r0)
    .reg below, left
    beq r0, 0, leaf
    sub below, r0, 1
    mov r0, below
    call 1, build
    mov left, r0
    mov r0, below
    call 1, build
    record r0, node, left, r0
    ret
leaf:
    record r0, node, false, false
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

.func report(what, level, nodes)
    mov r4, nodes
    mov r2, level
    loadc r1, " of depth "
    loadc r3, "\t check: "
    mov r5, '\n'
    tailcall 6, write
