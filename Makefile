SHELL := bash
IN_ENV := source dev/env.sh &&

.PHONY: setup test demo benchmark

setup:
	@dev/setup.sh

test: setup
	$(IN_ENV) ruff check . && ruff format --check .
	$(IN_ENV) mypy
	$(IN_ENV) OMP_NUM_THREADS=1 python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

demo: setup
	@$(IN_ENV) python -m scene_parsing_ros.ros.demo

benchmark: setup
	@$(IN_ENV) python benchmarks/speed.py
