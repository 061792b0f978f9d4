;;; Earley's chart parser, on sentences with very many readings.
;;;
;;; It models a parser of natural language. A sentence's chart grows, with old items gaining links to
;;; new ones, until it is a packed forest of every reading; then it all dies together. It stresses
;;; the write barrier, and data that lives too long for a nursery.
(import (scheme base) (scheme write) (gclab))

(define-parameter phrases 70 "prepositional phrases in the longest sentence" 0 1000)
(define-parameter sentences 16 "how many sentences, each a phrase shorter, four lengths in all" 0 1000000)
(define-scale sentences)

;; A phrase may attach to the verb or to any noun before it. No rule is empty.
(define grammar
  '((sentence noun-phrase verb-phrase)
    (noun-phrase determiner noun)
    (noun-phrase determiner adjective noun)
    (noun-phrase noun-phrase prepositional-phrase)
    (verb-phrase verb noun-phrase)
    (verb-phrase verb-phrase prepositional-phrase)
    (prepositional-phrase preposition noun-phrase)))

(define lexicon
  '((determiner the a) (adjective old young) (noun keeper fox lantern hill saw) (verb saw) (preposition with on near)))

;; A rule with a dot in it. `wanted` is the category after the dot, or #f at the end.
(define-record-type state (make-state number head wanted next) state?
  (number state-number) (head state-head) (wanted state-wanted) (next state-next))

;; A state that has been reached from the word `origin`. Each link is one way there: a pair of the
;; item before the dot moved, and the finished item that moved it, or #f for a word.
(define-record-type item (make-item state origin links readings) item?
  (state item-state) (origin item-origin) (links item-links set-item-links!) (readings item-readings set-item-readings!))

;; The items that end at one word: by state and origin, by the category they want, and those to do.
(define-record-type column (make-column index waiting agenda) column?
  (index column-index) (waiting column-waiting set-column-waiting!) (agenda column-agenda set-column-agenda!))

(define state-count 0)
(define (compile-rule head body)
  (let ((next (and (pair? body) (compile-rule head (cdr body)))))
    (set! state-count (+ state-count 1))
    (make-state (- state-count 1) head (and next (car body)) next)))
(define first-states (map (lambda (rule) (compile-rule (car rule) (cdr rule))) grammar))

(define (find-or-add! column position state origin)
  (let* ((index (column-index column))
         (by-origin (or (vector-ref index (state-number state))
                        (let ((fresh (make-vector (+ position 1) #f)))
                          (vector-set! index (state-number state) fresh)
                          fresh))))
    (or (vector-ref by-origin origin)
        (let ((item (make-item state origin '() #f)))
          (vector-set! by-origin origin item)
          (set-column-agenda! column (cons item (column-agenda column)))
          item))))

(define (predict! column position category)
  (for-each (lambda (state) (when (eq? (state-head state) category) (find-or-add! column position state position)))
            first-states))

;; Notes what an item wants. The first to want a category predicts its rules.
(define (wait! column position item)
  (let* ((category (state-wanted (item-state item))) (entry (assq category (column-waiting column))))
    (cond (entry (set-cdr! entry (cons item (cdr entry))))
          (else (set-column-waiting! column (cons (list category item) (column-waiting column)))
                (predict! column position category)))))

;; Moves the dot of every item in `source` that wants a category.
(define (advance! column position source category child)
  (let ((entry (assq category (column-waiting source))))
    (when entry
      (for-each (lambda (before)
                  (let ((after (find-or-add! column position (state-next (item-state before)) (item-origin before))))
                    (set-item-links! after (cons (cons before child) (item-links after)))))
                (cdr entry)))))

;; Fills a column, and returns the items that are whole sentences.
(define (close! chart position)
  (let ((column (vector-ref chart position)))
    (let next ((whole '()))
      (if (null? (column-agenda column))
          whole
          (let* ((item (car (column-agenda column))) (state (item-state item)))
            (set-column-agenda! column (cdr (column-agenda column)))
            (cond ((state-wanted state) (wait! column position item) (next whole))
                  ((and (eq? (state-head state) 'sentence) (= (item-origin item) 0)) (next (cons item whole)))
                  (else (advance! column position (vector-ref chart (item-origin item)) (state-head state) item)
                        (next whole))))))))

(define (parse words)
  (let ((chart (make-vector (+ (length words) 1) #f)))
    (define (open! position)
      (vector-set! chart position (make-column (make-vector state-count #f) '() '()))
      (vector-ref chart position))
    (predict! (open! 0) 0 'sentence)
    (let scan ((words words) (position 0))
      (let ((whole (close! chart position)))
        (if (null? words)
            whole
            (let ((column (open! (+ position 1))))
              (for-each (lambda (entry)
                          (when (memq (car words) (cdr entry))
                            (advance! column (+ position 1) (vector-ref chart position) (car entry) #f)))
                        lexicon)
              (scan (cdr words) (+ position 1))))))))

(define modulus 1000000007)

;; How many trees an item stands for, modulo a prime.
(define (readings item)
  (cond ((or (not item) (null? (item-links item))) 1)
        ((item-readings item))
        (else (do ((links (item-links item) (cdr links))
                   (total 0 (modulo (+ total (* (readings (caar links)) (readings (cdar links)))) modulus)))
                  ((null? links) (set-item-readings! item total) total)))))

(define (sentence phrases)
  (let ((choices '#((with a lantern) (on the old hill) (near the saw))))
    (do ((left phrases (- left 1)) (words '() (append (vector-ref choices (modulo left 3)) words)))
        ((<= left 0) (append '(the keeper saw a young fox) words)))))

(do ((number 0 (+ number 1))) ((= number sentences))
  (let* ((count (max 0 (- phrases (modulo number 4)))) (whole (parse (sentence count))))
    (for-each display (list count " phrases: " (apply + (map readings whole)) " readings"))
    (newline)))
