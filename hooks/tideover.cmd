@echo off
setlocal
if not defined TIDEOVER_HOME set "TIDEOVER_HOME=@HOME@"
"@PYTHON@" -E -P -m tideover %*
