;; Sparse stores of young objects into one huge old array, among short-lived garbage.
;;
;; It stresses the remembered set: a collector that remembers the array whole rescans all of it at
;; every minor collection.

.param length = 1_000_000 in 1..268_435_456, "elements in the array"
.param stores = 20_000 in 0..1_000_000_000, "how many stores"
.param garbage = 300 in 0..1_000_000_000, "short-lived objects between two stores"
.scale length

.record item(number, link)

    .reg size, big, left, churn, object, index, sum
    loadc size, length
    array big, size, nil
    loadc left, stores
    jmp more?
store:
    loadc churn, garbage
    jmp churn?
waste:
    record object, item, churn, nil
    sub churn, churn, 1
churn?:
    bgt churn, 0, waste
    mov r0, size
    call 1, random
    record object, item, left, nil
    set big, r0, object
    sub left, left, 1
more?:
    bgt left, 0, store

    mov sum, 0
    mov index, 0
read:
    get object, big, index
    bf object, next
    getf r0, object, item.number
    add sum, sum, r0
next:
    add index, index, 1
    blt index, size, read
    loadc r0, "sum"
    mov r1, sum
    tailcall 2, print
