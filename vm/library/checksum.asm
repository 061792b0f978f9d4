;; A running checksum, so that one printed number depends on all of a program's data.
;;
;;   checksum(sum, number)        (sum * 31 + number) mod 1000000007
;;   checksum-text(sum, text)     the same for each byte in turn

.const checksum-modulus: 1_000_000_007

.func checksum(sum, number)
    mul sum, sum, 31
    add sum, sum, number
    mod sum, sum, checksum-modulus
    ret sum

.func checksum-text(sum, text)
    .reg length, index, byte
    len length, text
    mov index, 0
    beq length, 0, done
next:
    get byte, text, index
    mul sum, sum, 31
    add sum, sum, byte
    mod sum, sum, checksum-modulus
    add index, index, 1
    blt index, length, next
done:
    ret sum
