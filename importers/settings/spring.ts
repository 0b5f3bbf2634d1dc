// The Tomcat and pool limits in Spring Boot's configuration, for the active profiles.
import { UsageError } from '../../core/errors.ts';
import { countOf, durationOf, isOn, type Limits, resolve, type Setting, unlimited, type Variables } from './limits.ts';
import { relaxed, type SpringDocument, springDocuments } from './spring-documents.ts';
import { matchesProfiles } from './spring-profiles.ts';

/** When names give the same setting, the one that the later file sets wins, and then the newer name. */
type Find = (...names: string[]) => Setting | undefined;

export interface SpringSource {
  files: string[];
  /** Left out: what the files themselves activate. */
  profiles?: string[] | undefined;
  variables: Variables;
  read(fileName: string): Promise<string>;
  exists(fileName: string): boolean;
}

const CONDITION = ['spring.config.activate.on-profile', 'spring.profiles'];
/** Where two sit side by side, Spring lets the properties file win. */
const EXTENSIONS = ['.yaml', '.yml', '.properties'];

function finder(documents: SpringDocument[], variables: Variables): Find {
  const raw = (...names: string[]): Setting | undefined =>
    documents.toReversed().flatMap((document) => names.flatMap((name) => document.get(relaxed(name)) ?? []))[0];
  const lookUp = (name: string): string | undefined =>
    variables[name] ?? variables[name.toUpperCase().replace(/[.-]/g, '_')] ?? raw(name)?.text;
  return (...names) => {
    const setting = raw(...names);
    return setting && resolve(setting, lookUp, /:/);
  };
}

const listOf = (setting: Setting | undefined): string[] => setting?.text.split(/[\s,]+/).filter(Boolean) ?? [];

function activeProfiles(find: Find, given: string[] | undefined): string[] {
  const named = given?.flatMap((names) => names.split(/[\s,]+/)) ?? listOf(find('spring.profiles.active'));
  const active = new Set([...listOf(find('spring.profiles.include')), ...named]);
  if (active.size === 0) active.add(find('spring.profiles.default')?.text ?? 'default');
  // A set visits what is added to it on the way, so groups of groups expand too.
  for (const profile of active)
    for (const member of listOf(find(`spring.profiles.group.${profile}`))) active.add(member);
  return [...active];
}

function limitsOf(find: Find): Limits {
  const tomcat = (...names: string[]): Setting | undefined => find(...names.map((name) => `server.tomcat.${name}`));
  const pool = (...names: string[]): Setting | undefined => find(...names.map((name) => `spring.datasource.${name}`));
  const virtual = find('spring.threads.virtual.enabled');
  return {
    maxThreads: isOn(virtual)
      ? unlimited(virtual, 'virtual threads')
      : countOf(tomcat('threads.max', 'max-threads'), 'ignored'),
    maxQueueSize: countOf(tomcat('threads.max-queue-capacity'), 'ignored'),
    maxConnections: countOf(tomcat('max-connections'), 'unlimited'),
    acceptCount: countOf(tomcat('accept-count'), 'ignored'),
    keepAliveTimeout: durationOf(
      tomcat('keep-alive-timeout') ?? find('server.tomcat.connection-timeout', 'server.connection-timeout'),
    ),
    maxKeepAliveRequests: countOf(tomcat('max-keep-alive-requests'), 'unlimited'),
    dbPoolSize: countOf(
      pool('hikari.maximum-pool-size', 'druid.max-active', 'tomcat.max-active', 'dbcp2.max-total'),
      'unlimited',
    ),
    dbPoolTimeout: durationOf(pool('hikari.connection-timeout')),
  };
}

/** Reads the files, and the `application-PROFILE` files beside them. */
export async function readSpring({ files, profiles, variables, read, exists }: SpringSource): Promise<Limits> {
  const load = async (names: string[]): Promise<SpringDocument[]> =>
    (await Promise.all(names.map(async (name) => springDocuments(await read(name), name)))).flat();
  const conditionOf = (document: SpringDocument): Setting | undefined => finder([document], variables)(...CONDITION);

  const base = await load(files);
  const unconditional = finder(
    base.filter((document) => !conditionOf(document)),
    variables,
  );
  const active = activeProfiles(unconditional, profiles);
  const filesOf = (profile: string): string[] =>
    files.flatMap((file) => EXTENSIONS.map((ext) => file.replace(/\.\w+$/, () => `-${profile}${ext}`))).filter(exists);
  const documents = [...base, ...(await load(active.flatMap(filesOf)))];

  // A misspelt profile would quietly give the defaults.
  const isMentioned = (profile: string): boolean =>
    filesOf(profile).length > 0 ||
    files.some((file) => file.includes(`-${profile}.`)) ||
    documents.some((document) =>
      conditionOf(document)
        ?.text.split(/[\s()&|,!]+/)
        .includes(profile),
    ) ||
    unconditional(`spring.profiles.group.${profile}`) !== undefined;
  const asked = profiles && active.filter((profile) => profile !== 'default');
  if (asked?.length && !asked.some(isMentioned))
    throw new UsageError(
      `Nothing in or beside ${files.join(', ')} is for the profile ${profiles?.join(', ')}. Check system.app.profiles.`,
    );

  const applies = (document: SpringDocument): boolean => {
    const condition = conditionOf(document);
    return !condition || matchesProfiles(condition, active);
  };
  return limitsOf(finder(documents.filter(applies), variables));
}
