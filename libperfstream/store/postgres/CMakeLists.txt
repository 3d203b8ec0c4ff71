perfstream_library(store/postgres USES store/sql NEEDS libpq)
