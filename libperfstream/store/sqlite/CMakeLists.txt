perfstream_library(store/sqlite USES store/sql LINKS Threads::Threads NEEDS sqlite3)
