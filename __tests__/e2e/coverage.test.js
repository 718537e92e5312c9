import { editBundle, shopBundle } from '../support/bundles.js';
import { findingsOf, propose } from '../support/proposal.js';
import { describeWithCli } from '../support/real-cli.js';
import { reviewChange } from '../support/review.js';
import { closeTeams, startTeam } from '../support/team.js';

afterEach(closeTeams);

describeWithCli('a pipeline that a framework declares', () => {
  test('is accounted for alike by a plan and by a review from Git', async () => {
    const team = await startTeam({
      files: {
        ...shopBundle(),
        'src/bronze.py': 'import vendor\nvendor.run(spark)\n',
        'src/silver.sql': '-- none\n',
        'conf/tables.json': '[]',
      },
    });
    await team.deploy();
    const change = {
      ...editBundle((bundle) => (bundle.variables.topic.default = 'sales')),
      'conf/tables.json': '[1]',
      'README.md': 'The shop',
    };
    const [planned, reviewed] = [await propose(team, change), await reviewChange(team, change)];

    expect(findingsOf(planned)).toEqual(['destructive source-unverified', 'warning source-unverified']);
    expect(planned.report.coverage).toMatchObject({
      read: 1,
      inert: 1,
      unread: ['pipelines.orders', 'conf/tables.json', 'pipelines.orders.configuration.topic'].map(
        (path) => ({ path }),
      ),
    });
    expect(planned.comment).toMatch(
      /1 was checked, 1 cannot affect a stream and 3 were not read[^]*Not read \(3\)/,
    );
    expect(reviewed.report.coverage).toEqual(planned.report.coverage);
    expect(reviewed.report.findings[0].code).toBe(planned.report.findings[0].code);
  });
});
