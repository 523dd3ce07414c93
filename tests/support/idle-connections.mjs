// What a database's idle time-out does.

/** Ends the connections to the installation's own database, as a database's idle time-out would. */
export async function dropConnections(site) {
  if (site.kind === 'postgres') {
    const others = "datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()";
    return (await site.sql(`SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE ${others}`)).length;
  }
  const ids = await site.sql(
    'SELECT id FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID()',
  );
  for (const [id] of ids) {
    // One may have closed by itself since the list was read.
    await site.sql(`KILL CONNECTION ${id}`).catch((error) => {
      if (!/Unknown thread id/.test(error.message)) throw error;
    });
  }
  return ids.length;
}
