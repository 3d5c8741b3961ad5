-- AlterTable
ALTER TABLE "AuditEntry" ADD COLUMN "publicText" TEXT;

-- AlterTable
ALTER TABLE "SkillVariable" ADD COLUMN "hash" TEXT;

-- CreateTable
CREATE TABLE "MaskedValue" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "projectId" TEXT,
    "userId" TEXT,
    "isFromEnv" BOOLEAN NOT NULL,
    "name" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    CONSTRAINT "MaskedValue_projectId_fkey" FOREIGN KEY ("projectId") REFERENCES "Project" ("id") ON DELETE CASCADE ON UPDATE CASCADE,
    CONSTRAINT "MaskedValue_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User" ("id") ON DELETE CASCADE ON UPDATE CASCADE
);

-- CreateIndex
CREATE INDEX "MaskedValue_projectId_userId_idx" ON "MaskedValue"("projectId", "userId");

-- A value that was given for a team's skill counts as given for the version that the skill has now.
UPDATE "SkillVariable" SET "hash" = (
    SELECT "SkillVersion"."hash" FROM "SkillVersion" JOIN "Skill" ON "Skill"."id" = "SkillVersion"."skillId"
    WHERE "Skill"."id" = "SkillVariable"."skillId" AND "Skill"."place" = 'team' AND "SkillVersion"."isLatest"
);

-- Earlier entries of the audit log name their project only in their text. Each gets a text without the name, unless it
-- names a project that is open to the team and none that is private.
UPDATE "AuditEntry" SET "publicText" = CASE
    WHEN "text" LIKE 'Renamed the project %' THEN 'Renamed a private project'
    WHEN "text" LIKE 'Pointed the project %' THEN 'Pointed a private project at another repository'
    WHEN "text" LIKE 'Set the network of the project % to open' THEN 'Set the network of a private project to open'
    WHEN "text" LIKE 'Set the network of the project % to closed' THEN 'Set the network of a private project to closed'
    ELSE substr("text", 1, instr("text", ' the project ')) || 'a private project'
END
WHERE "kind" IN ('setting', 'host', 'approval') AND instr("text", ' the project ') > 0
AND NOT EXISTS (
    SELECT 1 FROM "Project" AS "named"
    WHERE "named"."isOpen" AND instr(replace("text", ';', ' ') || ' ', ' the project ' || "named"."name" || ' ') > 0
    AND "text" NOT LIKE 'Renamed the project %'
    AND NOT EXISTS (
        SELECT 1 FROM "Project" AS "other"
        WHERE NOT "other"."isOpen" AND instr(replace("text", ';', ' ') || ' ', ' the project ' || "other"."name" || ' ') > 0
    )
);

UPDATE "AuditEntry" SET "publicText" = CASE
    WHEN "text" LIKE 'Opened %' THEN 'Opened a pull request for a private project'
    ELSE 'Applied changes to the folder of a private project'
END
WHERE "kind" = 'push' AND ("text" LIKE 'Opened %' OR "text" LIKE 'Applied changes to %')
AND NOT EXISTS (
    SELECT 1 FROM "Session" JOIN "Project" ON "Project"."id" = "Session"."projectId"
    WHERE "Session"."id" = "AuditEntry"."sessionId" AND "Project"."isOpen"
);
