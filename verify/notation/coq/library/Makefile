# `make` has Coq check every theorem, and then what the theorems rest on. `make -j 2` uses two cores.

COQC ?= coqc
# Long proofs need a deep stack.
COMPILE = ulimit -s "$$(ulimit -H -s)"; $(COQC) -q -noglob -w -ambiguous-paths,-require-in-module -R . Hedgeproof

.PHONY: check clean
.DELETE_ON_ERROR:

check: assumptions.txt
	@head -n 1 assumptions.txt | grep -q -x -e 'Axioms:' -e 'Closed under the global context'
	@if sed -e 1d -e '/^ /d' -e 's/ :.*//' assumptions.txt | grep -v -x -F -f axioms.txt; then \
	    echo 'The theorems rest on the assumptions above, which are not in axioms.txt.'; exit 1; fi
	@echo 'Coq has confirmed every exported theorem, from no axioms but those in axioms.txt.'

assumptions.txt: Assumptions.v theorems.mk
	@echo 'coqc $<'; $(COMPILE) $< > $@

%.vo: %.v
	@echo 'coqc $<'; $(COMPILE) $<

clean:
	rm -f assumptions.txt *.vo *.vo[ks] .*.aux .*.cache */*.vo */*.vo[ks] */.*.aux

Library/Laws.vo: Library/Definitions.vo
Library/Derivatives.vo Library/Rationals.vo: Library/Laws.vo
Library/Algebra.vo Library/Evaluation.vo: Library/Rationals.vo
Library/Replay.vo: Library/Derivatives.vo Library/Algebra.vo Library/Evaluation.vo
Proofs/Shared.vo: Library/Replay.vo

include theorems.mk
