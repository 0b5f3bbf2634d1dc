import { describe, expect, test } from 'vitest';
import { readServerXml } from './server-xml.ts';
import { readSpring } from './spring.ts';

const figures = (limits) =>
  Object.fromEntries(Object.entries(limits).flatMap(([name, value]) => (value ? [[name, value.likely]] : [])));

describe('server.xml', () => {
  const read = (inside, variables = {}, port) =>
    readServerXml(`<Server>\n<Service>\n${inside}\n</Service></Server>`, 'server.xml', variables, port);

  test('gives each limit with its line, and ignores comments and other elements', () => {
    const limits = read(`<!-- <Connector port="1" maxThreads="1"/> -->
      <Connector port="8080" connectionTimeout="20000"
        maxThreads="400" acceptCount="50" maxConnections="-1"/>
      <Connector port="8009" protocol="AJP/1.3" maxThreads="7"/>
      <Engine><Cluster><Receiver maxThreads="6"/></Cluster></Engine>
      <Resource type="javax.sql.DataSource" maxTotal="25" password="secret"/>`);
    expect(figures(limits)).toEqual({
      maxThreads: 400,
      acceptCount: 50,
      maxConnections: 1e6,
      keepAliveTimeout: 20_000,
      dbPoolSize: 25,
    });
    expect(limits.maxThreads.note).toBe('server.xml:5');
  });

  test.each([
    ['a named Executor wins', '<Executor name="e" maxThreads="150"/><Connector executor="e" maxThreads="500"/>', 150],
    ['even with its default', '<Executor name="e"/><Connector executor="e" maxThreads="500"/>', undefined],
    ['an unused one does not', '<Executor name="e" maxThreads="150"/><Connector maxThreads="500"/>', 500],
    ['virtual threads have no limit', '<Connector useVirtualThreads="true" maxThreads="500"/>', 1e6],
    ['a default is used', '<Connector maxThreads="${threads:-300}"/>', 300],
    ['a variable wins', '<Connector maxThreads="${SET:300}"/>', 64],
  ])('%s', (_, inside, maxThreads) => {
    expect(read(inside, { SET: '64' }).maxThreads?.likely).toBe(maxThreads);
  });

  test('asks which Connector only when they differ', () => {
    const two = (threads) => `<Connector port="80" maxThreads="10"/><Connector port="443" maxThreads="${threads}"/>`;
    expect(read(two(10)).maxThreads.likely).toBe(10);
    expect(() => read(two(20))).toThrow(/system\.app\.port.*80, 443/);
    expect(read(two(20), {}, 443).maxThreads.likely).toBe(20);
  });

  test.each([
    ['<Connector maxThreads="lots"/>', /server\.xml:3: maxThreads must be a whole number/],
    ['<Connector maxThreads="${NOPE}"/>', /server\.xml:3: .*NOPE.*not set/],
    ['<Connector>', /server\.xml:4.*well-formed/],
    ['', /no <Connector>/],
  ])('refuses %s', (inside, message) => expect(() => read(inside)).toThrow(message));
});

describe('Spring Boot', () => {
  const read = async (texts, { files = Object.keys(texts).slice(0, 1), profiles, variables = {} } = {}) =>
    figures(
      await readSpring({
        files,
        profiles,
        variables,
        read: async (name) => texts[name],
        exists: (name) => name in texts,
      }),
    );

  test.each([
    ['a.yml', 'server:\n  tomcat:\n    threads:\n      max: 300'],
    ['a.yml', 'server.tomcat.threads.max\u00a0: 300'],
    ['a.yaml', 'server.tomcat:\n  maxThreads: "300"\nbuild: @project.version@'],
    ['a.yml', 'base: &b { max-threads: 300 }\nserver: { tomcat: { <<: *b } }'],
    ['a.properties', 'server.tomcat.max-threads=100\r\nserver.tomcat.threads.max = 300 \r\n'],
    ['a.properties', '! note\n# server.tomcat.threads.max=1\n  server.tomcat.max_threads: 3\\\n   00'],
    ['a.properties', 'size=300\nserver.tomcat.threads.max=${THREADS:${size}}'],
  ])('reads 300 threads from %s (%#)', async (name, text) => {
    expect(await read({ [name]: text })).toEqual({ maxThreads: 300 });
  });

  test.each(['20s', '20000', 'PT20S', '20000ms'])('reads the duration %s', async (text) => {
    expect(await read({ 'a.properties': `server.connection-timeout=${text}` })).toEqual({ keepAliveTimeout: 20_000 });
  });

  const profiled = {
    'a.yml': [
      'spring.profiles.active: dev\nspring.profiles.group.live: [prod, eu]\nserver.tomcat.accept-count: 1',
      'spring.profiles: dev\nserver.tomcat.accept-count: 2',
      'spring.config.activate.on-profile: prod & !eu\nserver.tomcat.accept-count: 3',
    ].join('\n---\n'),
    'a-eu.properties': 'server.tomcat.accept-count=${BACKLOG:4}',
  };
  test.each([
    [undefined, {}, 2],
    [['default'], {}, 1],
    [['prod'], {}, 3],
    [['live'], {}, 4],
    [['live'], { BACKLOG: '5' }, 5],
  ])('follows the profiles %j', async (profiles, variables, acceptCount) => {
    expect(await read(profiled, { profiles, variables })).toEqual({ acceptCount });
  });

  test.each([
    [profiled, { profiles: ['prdo'] }, /profile prdo/],
    [{ 'a.yml': 'server:\n  tomcat:\n    keep-alive-timeout: soon' }, {}, /a\.yml:3: .*duration/],
    [{ 'a.yml': 'a: [' }, {}, /a\.yml:1/],
    [{ 'a.yml': 'a: &a { b: *a }' }, {}, /limit/],
    [{ 'a.properties': 'x=${x}\nserver.tomcat.threads.max=${x}' }, {}, /circle/],
    [{ 'a.txt': '' }, {}, /must end in/],
  ])('refuses bad input (%#)', async (texts, options, message) => {
    await expect(read(texts, options)).rejects.toThrow(message);
  });
});
