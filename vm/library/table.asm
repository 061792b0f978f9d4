;; A hash table with chained buckets. A key is anything that `hash` takes.
;;
;;   table-new()                       an empty table
;;   table-get(table, key)             the key's value, or nil
;;   table-set(table, key, value)      sets the key's value
;;   table-find(table, key)            the key's `table-entry`, or nil
;;   table-entry(table, key, value)    the key's `table-entry`, added with `value` if it is new
;;   table-remove(table, key)          removes the key, and says whether it was there
;;   table-count(table)                the number of keys
;;   table-entries(table)              a new array of the entries, in no promised order

.record table(buckets, mask, count)
.record table-entry(key, value, hash, next)

.func table-new()
    array r0, 8, nil
    record r0, table, r0, 7, 0
    ret

.func table-count(self)
    getf r0, self, table.count
    ret

.func table-find(self, key)
    .reg code, buckets, index, entry, other
    hash code, key
    getf buckets, self, table.buckets
    getf index, self, table.mask
    and index, index, code
    get entry, buckets, index
    bf entry, done
compare:
    getf other, entry, table-entry.hash
    bne other, code, next
    getf other, entry, table-entry.key
    bne other, key, next
done:
    ret entry
next:
    getf entry, entry, table-entry.next
    bt entry, compare
    ret nil

.func table-get(self, key)
    call 2, table-find
    bf r0, done
    getf r0, r0, table-entry.value
done:
    ret

.func table-set(self, key, value)
    call 3, table-entry
    setf r0, table-entry.value, value
    ret nil

.func table-entry(r0, key, value)
    .reg self, code, buckets, index, entry, count
    mov self, r0
    call 2, table-find
    bf r0, add
    ret
add:
    getf count, self, table.count
    getf index, self, table.mask
    ble count, index, link
    mov r0, self
    call 1, table-grow
link:
    add count, count, 1
    setf self, table.count, count
    hash code, key
    getf buckets, self, table.buckets
    getf index, self, table.mask
    and index, index, code
    get entry, buckets, index
    record entry, table-entry, key, value, code, entry
    set buckets, index, entry
    ret entry

;; Doubles the buckets, and relinks every entry.
.func table-grow(self)
    .reg old, left, new, mask, entry, next, index, head
    getf old, self, table.buckets
    len left, old
    add mask, left, left
    array new, mask, nil
    sub mask, mask, 1
    setf self, table.buckets, new
    setf self, table.mask, mask
bucket:
    sub left, left, 1
    get entry, old, left
    bf entry, emptied
move:
    getf next, entry, table-entry.next
    getf index, entry, table-entry.hash
    and index, index, mask
    get head, new, index
    setf entry, table-entry.next, head
    set new, index, entry
    mov entry, next
    bt entry, move
emptied:
    bgt left, 0, bucket
    ret nil

.func table-remove(r0, key)
    .reg self, entry, buckets, index, before, next, count
    mov self, r0
    call 2, table-find
    mov entry, r0
    bf entry, absent
    getf count, self, table.count
    sub count, count, 1
    setf self, table.count, count
    getf buckets, self, table.buckets
    getf index, self, table.mask
    getf next, entry, table-entry.hash
    and index, index, next
    get before, buckets, index
    bne before, entry, search
    getf next, entry, table-entry.next
    set buckets, index, next
    ret true
advance:
    mov before, next
search:
    getf next, before, table-entry.next
    bne next, entry, advance
    getf next, entry, table-entry.next
    setf before, table-entry.next, next
    ret true
absent:
    ret false

.func table-entries(self)
    .reg buckets, left, entries, count, entry
    getf buckets, self, table.buckets
    getf count, self, table.count
    array entries, count, nil
    len left, buckets
bucket:
    sub left, left, 1
    get entry, buckets, left
    bf entry, emptied
collect:
    sub count, count, 1
    set entries, count, entry
    getf entry, entry, table-entry.next
    bt entry, collect
emptied:
    bgt left, 0, bucket
    ret entries
