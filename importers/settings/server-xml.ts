// Tomcat's server.xml. Only a Connector and the Executor that it names count: other elements have a maxThreads too.
import { SaxesParser } from 'saxes';
import { messageOf, UsageError } from '../../core/errors.ts';
import { countOf, durationOf, isOn, type Limits, resolve, type Setting, unlimited, type Variables } from './limits.ts';

interface Element {
  name: string;
  parent: Element | undefined;
  attributes: Map<string, Setting>;
}

type Read = (element: Element | undefined, attribute: string) => Setting | undefined;

function elementsOf(text: string, fileName: string): Element[] {
  const parser = new SaxesParser({ fileName });
  const elements: Element[] = [];
  let current: Element | undefined;
  parser.on('opentagstart', ({ name }) => {
    elements.push((current = { name, parent: current, attributes: new Map() }));
  });
  parser.on('attribute', ({ name, value }) => {
    current?.attributes.set(name, { name, text: value, where: `${fileName}:${parser.line}` });
  });
  parser.on('closetag', () => (current = current?.parent));
  try {
    parser.write(text).close();
  } catch (error) {
    throw new UsageError(`${messageOf(error)} It must be well-formed XML, as Tomcat itself requires.`);
  }
  return elements;
}

function threadLimits(connector: Element, elements: Element[], read: Read): Limits {
  const executorName = read(connector, 'executor')?.text;
  const executor = elements.find(
    (element) =>
      element.name === 'Executor' &&
      element.parent === connector.parent &&
      read(element, 'name')?.text === executorName,
  );
  // Tomcat falls back to the Connector's own pool when no Executor has the name.
  const pool = executorName && executor ? executor : connector;
  const className = read(pool, 'className');
  const virtual = read(pool, 'useVirtualThreads');
  if (className?.text.includes('VirtualThread')) return { maxThreads: unlimited(className, 'virtual threads') };
  if (isOn(virtual)) return { maxThreads: unlimited(virtual, 'virtual threads') };
  return {
    maxThreads: countOf(read(pool, 'maxThreads'), 'ignored'),
    maxQueueSize: countOf(read(pool, 'maxQueueSize'), 'ignored'),
  };
}

function connectorLimits(connector: Element, elements: Element[], read: Read): Limits {
  return {
    ...threadLimits(connector, elements, read),
    maxConnections: countOf(read(connector, 'maxConnections'), 'unlimited'),
    acceptCount: countOf(read(connector, 'acceptCount'), 'ignored'),
    keepAliveTimeout: durationOf(read(connector, 'keepAliveTimeout') ?? read(connector, 'connectionTimeout')),
    maxKeepAliveRequests: countOf(read(connector, 'maxKeepAliveRequests'), 'unlimited'),
  };
}

/** Where there are several data sources, nothing says which one the sale uses. */
function poolLimits(elements: Element[], read: Read): Limits {
  const [source, other] = elements.filter(
    (element) => element.name === 'Resource' && read(element, 'type')?.text.endsWith('DataSource'),
  );
  if (!source || other) return {};
  const size = read(source, 'maxTotal') ?? read(source, 'maxActive') ?? read(source, 'maximumPoolSize');
  return { dbPoolSize: countOf(size, 'unlimited') };
}

/** `port` picks among several Connectors. Without it, the HTTP ones must agree. */
export function readServerXml(text: string, fileName: string, variables: Variables, port?: number): Limits {
  const read: Read = (element, attribute) => {
    const setting = element?.attributes.get(attribute);
    return setting && resolve(setting, (name) => variables[name], /:-?/);
  };
  const elements = elementsOf(text, fileName);
  const connectors = elements.filter(({ name }) => name === 'Connector');
  if (connectors.length === 0) throw new UsageError(`${fileName} has no <Connector>. Give Tomcat's conf/server.xml.`);

  const http = connectors.filter((connector) => !/ajp/i.test(read(connector, 'protocol')?.text ?? ''));
  const chosen = port
    ? connectors.filter((each) => Number(read(each, 'port')?.text) === port)
    : http.length > 0
      ? http
      : connectors;
  const found = chosen.map((connector) => connectorLimits(connector, elements, read));
  const figures = found.map((limits) => JSON.stringify(limits, (key, value: unknown) => (key === 'note' ? 0 : value)));
  if (new Set(figures).size !== 1) {
    const ports = connectors.map(({ attributes }) => attributes.get('port')?.text).join(', ');
    const problem = port ? `has no Connector on port ${port}` : 'has Connectors with different limits';
    throw new UsageError(`${fileName} ${problem}. Set system.app.port to the one that takes the traffic: ${ports}.`);
  }
  return { ...found[0], ...poolLimits(elements, read) };
}
