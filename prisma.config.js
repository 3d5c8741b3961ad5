// Prisma's CLI wants a database to compare migrations in. Stoa's own is in STOA_HOME, and is never touched from here.
export default { schema: "prisma/schema.prisma", datasource: { url: "file::memory:" } };
