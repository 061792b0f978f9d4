;;; Hash functions.

(define-inline (%hash-bits) 30)
;; Fibonacci hashing, which spreads serial numbers over the high bits.
(define-inline (%spread code) (%value and (* (%value and code #x3fffffff) #x278dde6d) #x3fffffff))
(define-inline (%mix a b) (+ (* (%spread a) 31) (%spread b)))
(define (%eqv-hash key)
  (cond ((or (exact-integer? key) (%text? key)) (%value hash key))
        ((symbol? key) (%value hash (%name key)))
        ((%wide? key) (%value hash (%bytes key)))
        (else (%native identity-hash key))))
(define-inline (%has-parts? x) (or (pair? x) (vector? x) (bytevector? x)))
(define (%equal-hash key) (if (%has-parts? key) (%value shr (%hash-parts key 1000) 10) (%eqv-hash key)))
;; A state is the hash so far, above ten bits that say how many more parts may be seen. So a cycle ends.
(define-inline (%exhausted? state) (eq? (%value and state 1023) 0))
(define-inline (%absorb state code) (+ (* (%spread (%mix (%value shr state 10) code)) 1024) (%value and (- state 1) 1023)))
(define (%hash-parts key state)
  (cond ((%exhausted? state) state)
        ((pair? key) (%hash-parts (cdr key) (%hash-parts (car key) (%absorb state 1))))
        ((%has-parts? key)
         (do ((i 0 (+ i 1)) (state (%absorb state (%length key)) (%hash-parts (%get key i) state)))
             ((or (eq? i (%length key)) (%exhausted? state)) state)))
        (else (%absorb state (%eqv-hash key)))))
