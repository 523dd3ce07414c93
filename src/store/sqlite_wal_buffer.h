#pragma once

namespace laisee::store {

// The name of a SQLite VFS that gathers a commit's writes to the WAL into one system call. SQLite
// itself makes two for each page. Only for connections with synchronous=FULL: other connections
// can read a commit once it is synced, and it is the sync that writes the buffer out.
const char* wal_buffering_vfs();

}  // namespace laisee::store
