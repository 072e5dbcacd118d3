@echo off
setlocal
chcp 65001 >nul
if not defined TIDEOVER_HOME set "TIDEOVER_HOME=@HOME@"
"@PYTHON@" -E -P -m tideover %*
