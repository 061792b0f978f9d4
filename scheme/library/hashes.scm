;;; Hash functions.

(define-inline (%hash-bits) 30)
;; Fibonacci hashing, which spreads serial numbers over the high bits.
(define-inline (%spread code) (%value and (* (%value and code #x3fffffff) #x278dde6d) #x3fffffff))
(define (%eqv-hash key)
  (cond ((or (exact-integer? key) (%text? key)) (%value hash key))
        ((symbol? key) (%value hash (%name key)))
        ((%wide? key) (%value hash (%bytes key)))
        (else (%native identity-hash key))))
(define-inline (%has-parts? x) (or (pair? x) (vector? x) (bytevector? x)))
;; A symbol counts by its name, since it may be freed and made again at a moment that the collector chooses.
(define (%equal-hash key) (if (%has-parts? key) (%value digest key 'pair 'string.text 'symbol) (%eqv-hash key)))
