steps:
	- run: "true"
