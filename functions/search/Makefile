# `sam build` looks for the recipe here.
build-SearchFunction:
	$(MAKE) -C ../.. search-package
