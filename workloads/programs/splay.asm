;; A splay tree of large payloads, in which nodes are replaced all the time.
;;
;; The tree and a step are by default those of Octane's Splay. Nearly everything that is allocated lives
;; for a long time and then dies, and splaying rewrites old nodes, so it is hard on a generational collector.

.param nodes = 8000 in 1..100_000_000, "nodes in the tree"
.param depth = 5 in 0..20, "depth of each node's payload tree"
.param steps = 600 in 0..1_000_000_000, "how many steps"
.param replace = 80 in 0..1_000_000, "nodes replaced in each step"
.scale steps
.include <checksum>

.global root
.record node(key, payload, left, right)
.record branch(left, right)
.record leaf(numbers, label)

    .reg left, key
    loadc left, nodes
grow:
    call 0, insert-new
    sub left, left, 1
    bgt left, 0, grow

    loadc left, steps
    loadc r0, replace
    mul left, left, r0
    jmp more?
change:
    call 0, insert-new                  ;; the new node is now the root
    mov key, r0
    getg r1, root
    getf r1, r1, node.left
    bf r1, remove-key
greatest:                               ;; remove the node before it, if there is one
    getf key, r1, node.key
    getf r1, r1, node.right
    bt r1, greatest
remove-key:
    mov r0, key
    call 1, remove
    sub left, left, 1
more?:
    bgt left, 0, change

    mov r0, 0
    getg r1, root
    call 2, sum-tree
    mov r1, r0
    loadc r0, "checksum"
    tailcall 2, print

;; Inserts a random key that is not in the tree, and returns it.
.func insert-new()
    .reg key, top, found, new, side
draw:
    mov r0, 1_000_000_000
    call 1, random
    mov key, r0
    getg top, root
    bf top, make
    mov r1, top
    call 2, splay
    mov top, r0
    setg root, top
    getf found, top, node.key
    beq found, key, draw
make:
    mov r0, key
    call 1, text
    mov r1, r0
    loadc r0, depth
    call 2, payload
    record new, node, key, r0, nil, nil
    setg root, new
    bf top, done
    getf found, top, node.key
    blt key, found, before
    getf side, top, node.right
    setf new, node.left, top
    setf new, node.right, side
    setf top, node.right, nil
done:
    ret key
before:
    getf side, top, node.left
    setf new, node.right, top
    setf new, node.left, side
    setf top, node.left, nil
    ret key

.func remove(r0)
    .reg key, right
    mov key, r0
    getg r1, root
    call 2, splay
    getf right, r0, node.right
    getf r1, r0, node.left
    setg root, right
    bf r1, done
    mov r0, key
    call 2, splay
    setf r0, node.right, right
    setg root, r0
done:
    ret nil

;; Sleator and Tarjan's top-down splay: returns the tree with the key, or a neighbour, at its root.
.func splay(key, here)
    .reg header, less, more, found, child, other
    record header, node, nil, nil, nil, nil
    mov less, header
    mov more, header
descend:
    getf found, here, node.key
    beq key, found, assemble
    bgt key, found, go-right
    getf child, here, node.left
    bf child, assemble
    getf found, child, node.key
    bge key, found, link-right
    getf other, child, node.right       ;; rotate right
    setf here, node.left, other
    setf child, node.right, here
    mov here, child
    getf child, here, node.left
    bf child, assemble
link-right:
    setf more, node.left, here
    mov more, here
    mov here, child
    jmp descend
go-right:
    getf child, here, node.right
    bf child, assemble
    getf found, child, node.key
    ble key, found, link-left
    getf other, child, node.left        ;; rotate left
    setf here, node.right, other
    setf child, node.left, here
    mov here, child
    getf child, here, node.right
    bf child, assemble
link-left:
    setf less, node.right, here
    mov less, here
    mov here, child
    jmp descend
assemble:
    getf other, here, node.left
    setf less, node.right, other
    getf other, here, node.right
    setf more, node.left, other
    getf other, header, node.right
    setf here, node.left, other
    getf other, header, node.left
    setf here, node.right, other
    ret here

;; A full tree of the depth in r0. Each leaf has ten numbers and a string.
.func payload(r0, tag)
    .reg below, left
    beq r0, 0, bottom
    sub below, r0, 1
    mov r0, below
    call 2, payload
    mov left, r0
    mov r0, below
    call 2, payload
    record r0, branch, left, r0
    ret
bottom:
    array left, 10, 7
    loadc r0, "A leaf of the payload of key "
    concat r0, r0, tag
    record r0, leaf, left, r0
    ret

;; Adds each key in order, and its payload's weight, to the checksum in r0.
.func sum-tree(r0, r1)
    .reg here, sum
    bf r1, done
    mov here, r1
    getf r1, here, node.left
    call 2, sum-tree
    mov sum, r0
    getf r0, here, node.payload
    call 1, weigh
    getf r1, here, node.key
    add r1, r1, r0
    mov r0, sum
    call 2, checksum
    getf r1, here, node.right
    tailcall 2, sum-tree
done:
    ret

;; The sum, over a payload's leaves, of the last number and the label's length.
.func weigh(r0)
    .reg part, weight
    mov part, r0
    bis part, leaf, bottom
    getf r0, part, branch.left
    call 1, weigh
    mov weight, r0
    getf r0, part, branch.right
    call 1, weigh
    add r0, r0, weight
    ret
bottom:
    getf weight, part, leaf.numbers
    get weight, weight, 9
    getf r0, part, leaf.label
    len r0, r0
    add r0, r0, weight
    ret
