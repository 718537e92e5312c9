var y=Object.defineProperty;var j=Object.getOwnPropertyDescriptor;var W=Object.getOwnPropertyNames;var H=Object.prototype.hasOwnProperty;var U=(e,t)=>{for(var r in t)y(e,r,{get:t[r],enumerable:!0})},Y=(e,t,r,s)=>{if(t&&typeof t=="object"||typeof t=="function")for(let i of W(t))!H.call(e,i)&&i!==r&&y(e,i,{get:()=>t[i],enumerable:!(s=j(t,i))||s.enumerable});return e};var G=e=>Y(y({},"__esModule",{value:!0}),e);var $e={};U($e,{init:()=>x});module.exports=G($e);var L=require("./chunk-4EIEMTPR.js"),R=require("./chunk-TERLVBBE.js"),T=require("./chunk-OUIMAYCV.js"),be=require("./chunk-BBECQUZD.js"),ve=require("./chunk-3L2TCQ25.js"),ye=require("./chunk-JOB4FM2Y.js"),_e=require("./chunk-SWFSXNIH.js"),D=require("./chunk-WN6OFZQE.js"),O=require("./chunk-5A5M2ADM.js"),C=require("./chunk-LEV6EMC4.js"),Ee=require("./chunk-KV254ITB.js"),
Ne=require("./chunk-VLUVORW2.js"),ke=require("./chunk-K5TUZBRA.js"),Ae=require("./chunk-2MCKMOGP.js"),Ie=require("./chunk-EVYZVKEH.js"),Pe=require("./chunk-HV7SDCKU.js"),Le=require("./chunk-Z3PYFF2G.js"),Re=require("./chunk-UISQNC6P.js"),S=require("./chunk-NDYCKNOG.js"),Te=require("./chunk-ZK5QBB5O.js"),De=require("./chunk-KFHJKZGC.js"),Oe=require("./chunk-LP5KBER3.js"),Ce=require("./chunk-NTFAVLBJ.js"),
Se=require("./chunk-7AXSDRVA.js"),xe=require("./chunk-25XDSK2X.js"),qe=require("./chunk-O6VBZ7O4.js"),je=require("./chunk-O32JSZUK.js"),$=require("./chunk-6Y35SHTP.js"),We=require("./chunk-HKKMTJBA.js"),He=require("./chunk-JCR2JTLN.js"),Ue=require("./chunk-JLVZRNXT.js"),Ye=require("./chunk-THJMGRPB.js"),Ge=require("./chunk-M2L4OTN4.js"),Be=require("./chunk-RNVVQIT2.js"),n=require("./chunk-SGCJT2ZL.js"),
g=require("node:fs"),c=require("node:path"),B="https://raw.githubusercontent.com/bundle-gate/bundle-gate/main/policy.schema.json";function K({resources:e},t){let r=[...e],s=r.filter(([a])=>/^(catalogs|schemas|volumes)\./.test(a)),i=r.filter(([,a])=>!!a.continuous),o=a=>a.map(([p])=>`- ${JSON.stringify(p)}`);return[`# yaml-language-server: $schema=${B}
version: 1
`,..._("No approval lets a deploy destroy these.","protected",o(s)),..._("How long each source keeps its data. Findings quote it, so write the real periods.","retention",t.map(a=>`${JSON.stringify(a)}: 7 days`)),..._(`These always run, so ${(0,n.ra)("apply")} would wait for them in vain.`,"ignore-active-runs",o(i))].join(`
`)}function _(e,t,r){return r.length===0?[]:[[e,`${t}:`,...r.map(s=>`  ${s}`)].map(s=>`# ${s}
`).join("")]}var M="bundle-gate/bundle-gate@v0";function F({config:e},t){let{folder:r,action:s,remoteUrl:i}=t,o=(0,n.N)(e.raw,"bundle","git","branch")??t.branch;if(!/^[\w.-]+\/[\w./-]+@[\w./-]+$/.test(s))throw new n.F(`--action is "${s}". Write it as OWNER/REPOSITORY@REF.`);let a=[e.name,e.target,r,o].find(l=>/\$\{|[\p{Cc}*?[\]]/u.test(l));if(a!==void 0)throw new n.F(`"${a}" cannot be written into\
 a workflow. Copy the example workflows and fill them in.`);let p=(0,n.Q)([(0,n.O)(e.raw,"artifacts"),(0,n.O)(e.raw,"experimental","scripts")]),u=(0,n.P)(e.raw,"permissions").filter(l=>(0,n.N)(l,"service_principal_name")!==void 0).map(l=>(0,n.N)(l,"level"));return{listsPrincipals:u.includes("CAN_MANAGE")&&u.includes("CAN_VIEW"),hasSecretScope:(0,n.ha)(e),bundle:e.name,target:e.target,folder:r,branch:o,
host:e.host?.includes("${")?void 0:z(e.host),buildsWithUv:/\buvx? /.test(p),action:s,remote:i===void 0?void 0:J(i)}}function z(e){let t=e?.includes("://")?e:`https://${e??""}`;return URL.canParse(t)?new URL(t).origin:void 0}function J(e){let[,t,r]=/^(?:(?:https?|ssh|git):\/\/)?(?:[^/]*@)?([\w.-]+)(?::\d+\/|[:/])([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/.exec(e)??[];return t===void 0||r===void 0?void 0:{server:!t.
includes(".")||/(^|\.)github\.com($|-)/i.test(t)?"github.com":t.toLowerCase(),repository:r}}function N({target:e}){return`${e.toUpperCase().replace(/\W|^(?=\d|GITHUB)/g,"_")}_HOST`}var k={server:"github.com",repository:"OWNER/REPO"};function Q(e,t){return[V(e),Z(e),ee(e,t),te(e)].filter(({parts:r})=>r.length>0)}function V({remote:e,host:t,branch:r,target:s}){let{server:i,repository:o}=e??k,a=(u,l)=>{
let b=[`${t??"https://WORKSPACE_HOST"}/oidc/v1/token`],v={oidc_policy:{issuer:X(i),audiences:b,subject:`repo:${o}:${l}`}};return`databricks account service-principal-federation-policy create ${u} --json ${(0,n.ua)(JSON.stringify(v))}`},p=`ref:refs/heads/${r}`;return{title:"Let GitHub sign in to Databricks",parts:[...e?[]:[{text:`No GitHub remote is called ${(0,n.ra)("origin")}, so fill in OWNER/RE\
PO below.`}],{text:"Create two service principals: a deployer, and a planner that can only read. An account administrator then runs these, with the numeric id of each.",paste:[a("DEPLOYER_ID",p),a("DEPLOYER_ID",`environment:${s.replaceAll(":","%3A")}`),a("PLANNER_ID","pull_request"),a("PLANNER_ID",p)]},{text:`If the repository was created after 15 July 2026, its subjects hold ids. This prints what\
 to write in place of ${(0,n.ra)(`repo:${o}`)}.`,paste:[`gh api repos/${o} --jq ${(0,n.ua)('"repo:\\(.owner.login)@\\(.owner.id)/\\(.name)@\\(.id)"')}`]}]}}function X(e){return e==="github.com"?"https://token.actions.githubusercontent.com":e.endsWith(".ghe.com")?`https://token.actions.${e}`:`https://${e}/_services/token`}function Z(e){let{remote:t=k,host:r,target:s,branch:i}=e,o=`https://${t.server}\
/${t.repository}/settings`;return{title:"Set up the repository",parts:[{text:"Give the workflows each service principal's application id, and a key that encrypts the sealed plan.",paste:["gh variable set DEPLOYER_CLIENT_ID --body DEPLOYER_APPLICATION_ID","gh variable set PLANNER_CLIENT_ID --body PLANNER_APPLICATION_ID",...r===void 0?[`gh variable set ${N(e)} --body https://WORKSPACE_HOST`]:[],"ope\
nssl rand -hex 32 | gh secret set BUNDLE_GATE_PLAN_KEY"]},{text:`At ${o}/environments, create the environment ${(0,n.ra)(s)}. Limit it to the branch ${(0,n.ra)(i)}, add required reviewers, and turn on "Prevent self-review". If your GitHub plan has no required reviewers, approvals on the pull request give the consent instead.`},{text:`At ${o}/rules, require a reviewed pull request for ${(0,n.ra)(i)}\
. Whoever can push to that branch can deploy without the gate.`}]}}function ee({target:e,listsPrincipals:t,hasSecretScope:r},s){let i={text:`List both service principals in the ${(0,n.ra)("permissions")} of the target ${(0,n.ra)(e)}. A deploy takes access away from whoever is not listed.${r?" Put the planner's entry on each job and pipeline instead: on the target it could read the secret scopes.":
""}`,paste:["permissions:","  - service_principal_name: DEPLOYER_APPLICATION_ID","    level: CAN_MANAGE","  - service_principal_name: PLANNER_APPLICATION_ID","    level: CAN_VIEW"]};return{title:"Add what the bundle lacks",parts:[...t?[]:[i],...s.map(({file:o,line:a,message:p,fix:u,snippet:l})=>({text:[o&&`${o}:${a??1}:`,p,u].filter(Boolean).join(" "),paste:l?.text.split(`
`)}))]}}function te({target:e,folder:t}){let r=t?` --working-directory ${(0,n.ua)(t)}`:"";return{title:"Check the set-up",parts:[{text:`This lists the rights that are still missing and, if someone else deployed the bundle before, the hand-over that an administrator must make. Run it from the repository's root, signed in as the deployer, and again with ${(0,n.ra)("--role planner")} as the planner.`,
paste:[`bundle-gate doctor --target ${(0,n.ua)(e)}${r}`]},{text:"Commit the new files and open a pull request, which gets its first review. If only GitHub can sign in as the deployer, merge it and start the doctor workflow. Until its checks pass, the deploy workflow may fail in its plan, which changes nothing: start it again afterwards."}]}}var re=(0,n.d)((0,O.a)(),1),A=`- uses: actions/checkout@3\
d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false`,ne="- uses: databricks/setup-cli@6bb7075f85b326f8b9ce160933dfe9bcd63c8121 # v1.13.0",se="- uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0",ie="- uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1";function oe(e){let t=r=>`.github/workflows/${I(e,r)}`;return{[t("review")]:ae(e),[t("deploy")]:pe(e),
[t("refresh")]:le(e),[t("drift")]:ue(e),[t("doctor")]:ce(e)}}function I(e,t){return`${d(e)}-${t}.yml`}function ae(e){return`# Comments on each pull request with what its deploy would destroy.
name: ${w("Review",e)}

on:
  pull_request:

permissions: {}

concurrency:
  group: review-${d(e)}-\${{ github.ref }}
  cancel-in-progress: true

jobs:
  # Needs no credentials, so it works from the first day, and for forks and Dependabot.
  review:
    name: Review
    if: vars.PLANNER_CLIENT_ID == '' || github.event.pull_request.head.repo.full_name != github.repository || github.event.pull_request.user.type == 'Bot'
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: read # check out
      pull-requests: write # comment
    steps:
      ${A}
      - ${h(e,"review")}

  # Also sees what only the workspace knows. It runs the pull request's code, so its identity can only read.
  plan:
    name: Plan
    if: vars.PLANNER_CLIENT_ID != '' && github.event.pull_request.head.repo.full_name == github.repository && github.event.pull_request.user.type != 'Bot'
    ${m(e,"PLANNER",["pull-requests: write # comment"])}
      - ${h(e,"plan")}
`}function pe(e){return`# Plans the deploy, waits for a person's approval, and applies that very plan.
name: ${w("Deploy",e)}

on:
  push:
    branches:
      - ${f(e.branch)}
  workflow_dispatch:

${P(e,{planInputs:[],applyInputs:["active-runs: wait"],minutes:60})}
  # The refresh gets a run of its own, so that the approval of the deploy is no approval of it.
  refresh:
    name: Propose the refresh that is owed
    needs: apply
    if: needs.apply.outputs.refresh-owed != ''
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      actions: write # start the refresh workflow
    steps:
      - run: gh workflow run ${I(e,"refresh")} --repo "$GITHUB_REPOSITORY" --ref "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: \${{ github.token }}
`}function le(e){let t="operation: ${{ inputs.operation }}",r=P(e,{planInputs:[t,"tables: ${{ inputs.tables }}"],applyInputs:[t,"active-runs: restart"],minutes:360});return`# Plans a full refresh or a checkpoint reset, waits for a person's approval, and runs that very plan.
name: ${w("Refresh tables of",e)}

on:
  workflow_dispatch:
    inputs:
      tables:
        description: The tables, separated by commas. For a refresh, none means what is owed.
        type: string
      operation:
        description: A refresh empties the tables. A checkpoint reset keeps their rows.
        type: choice
        options: [refresh, reset-checkpoints]
        default: refresh

${r}`}function P(e,{planInputs:t,applyInputs:r,minutes:s}){let i=`plan-${d(e)}`,o="plan-key: ${{ secrets.BUNDLE_GATE_PLAN_KEY }}";return`permissions: {}

# No other run deploys between a plan and its apply, and none is cancelled half-way.
concurrency:
  group: deploy-${d(e)}

jobs:
  plan:
    name: Plan
    if: vars.DEPLOYER_CLIENT_ID != ''
    outputs:
      digest: \${{ steps.plan.outputs.plan-digest }}
      has-changes: \${{ steps.plan.outputs.has-changes }}
    ${m(e,"DEPLOYER",["pull-requests: read # compare with what the pull requests showed"])}
      - id: plan
        ${h(e,"plan",t)}
          # A plan is sealed before anyone approves it, so its key cannot wait behind the environment.
          ${o} # zizmor: ignore[secrets-outside-env]
      ${se}
        with:
          name: ${i}
          path: \${{ steps.plan.outputs.plan-file }}
          if-no-files-found: error
          overwrite: true
          retention-days: 7

  apply:
    name: Apply
    needs: plan
    if: needs.plan.outputs.has-changes == 'true'
    environment: ${f(e.target)}
    outputs:
      refresh-owed: \${{ steps.apply.outputs.refresh-owed }}
    ${m(e,"DEPLOYER",["actions: read # read the environment's review","pull-requests: write # read approvals, and report the result"],s)}
      ${ie}
        with:
          name: ${i}
          path: \${{ runner.temp }}
      - id: apply
        ${h(e,"apply",r)}
          plan-digest: \${{ needs.plan.outputs.digest }}
          ${o}
`}function ue(e){return`# Keeps one issue open while the workspace differs from what was last deployed.
name: ${w("Find drift in",e)}

on:
  schedule:
    - cron: '17 6 * * 1-5'
  workflow_dispatch:

permissions: {}

concurrency:
  group: drift-${d(e)}

jobs:
  drift:
    name: Find drift
    if: vars.PLANNER_CLIENT_ID != ''
    ${m(e,"PLANNER",["issues: write # open, update and close the issue","pull-requests: read # see who seconded an acceptance on call"])}
      - ${h(e,"drift")}
`}function ce(e){return`# Checks the set-up as the deployer, and changes nothing. Start it by hand.
name: ${w("Check the set-up of",e)}

on:
  workflow_dispatch:

permissions: {}

concurrency:
  group: doctor-${d(e)}

jobs:
  doctor:
    name: Doctor
    ${m(e,"DEPLOYER",["actions: read # read the environment's protection"])}
      - ${h(e,"doctor")}
`}function m(e,t,r,s=15){let i=["contents: read # check out","id-token: write # sign in to Databricks",...r],o=[A,ne,...e.buildsWithUv?["- run: pipx install uv"]:[]];return`runs-on: ubuntu-latest
    timeout-minutes: ${s}
    permissions:
      ${i.sort().join(`
      `)}
    env:
      DATABRICKS_AUTH_TYPE: github-oidc
      DATABRICKS_HOST: ${e.host===void 0?`\${{ vars.${N(e)} }}`:f(e.host)}
      DATABRICKS_CLIENT_ID: \${{ vars.${t}_CLIENT_ID }}
    steps:
      ${o.join(`
      `)}`}function h({action:e,target:t,folder:r},s,i=[]){let o=/@[0-9a-f]{40}$/.test(e),a=[`command: ${s}`,`target: ${f(t)}`,...r?[`working-directory: ${f(r)}`]:[],...i];return`uses: ${e}${o?"":" # zizmor: ignore[unpinned-uses]"}
        with:
          ${a.join(`
          `)}`}function w(e,{bundle:t,target:r}){return f(`${e} ${t} (${r})`)}function d({bundle:e,target:t}){return`${e}-${t}`.replace(/[^\w-]+/g,"-").toLowerCase()}function f(e){return(0,re.stringify)(e,{lineWidth:0,singleQuote:!0,version:"1.1"}).trimEnd()}function he(e,t){let r=[...e].map(([i,o])=>o?`Wrote ${i}`:`Kept ${i}, which was there already`),s=t.flatMap(({title:i,parts:o},a)=>[[`${a+1}.\
 ${i}`],...o.flatMap(({text:p,paste:u})=>[[`   ${p}`],...u?[u.map(l=>`     ${l}`)]:[]])]);return[r,...s].map(i=>i.map(n.za).join(`
`)).join(`

`)}async function x(e){let t=(0,T.b)(e,"init"),r=(0,$.c)(e.workingDirectory??"."),s=await R.a.open(r),i=await s.workingTree(),o=de(i,(0,$.b)(s.root,r)??""),a=(0,D.b)(i,o,{target:t}),p=F(a,{folder:o,branch:await s.defaultBranch(),remoteUrl:await s.remoteUrl(),action:e.action??M}),u=await(0,C.c)({folder:s.root,tree:i,declared:a}),l=Q(p,fe(a,u)),b={...oe(p),[n.Xa]:K(a.config,me(u))},v=Object.entries(
b).map(([E,q])=>[E,we(s,E,q)]);return{text:he(new Map(v),l)}}function de(e,t){if((0,S.b)(e,t)!==void 0)return t;let r=e.paths.filter(s=>s.startsWith(t&&`${t}/`)&&/\/databricks\.ya?ml$/.test(s)).map(s=>c.posix.dirname(s));if(r.length<2)return r[0]??t;throw new n.F(`There are bundles in ${(0,n.ta)(r)}. Name one with --working-directory.`)}function fe(e,t){let r={...e.config,mode:"production"},{name:s,
target:i}=r,o=(0,L.a)({stage:"offline",bundle:s,target:i,plan:n.hb,config:r,head:e,pipelines:t,policy:n.Wa});return(0,n.rb)({config:r}).hideReview(o).findings.filter(({readiness:a})=>a)}function me(e){let t=e.flatMap(({head:r})=>r?.datasets??[]).flatMap(({flows:r})=>r.flatMap(({sources:s})=>s)).flatMap(({kind:r,name:s})=>r==="bus"?s.split(","):[]);return[...new Set(t)].filter(r=>/^[\w.-]+$/.test(r))}
function we({root:e},t,r){try{return(0,g.mkdirSync)((0,c.dirname)((0,c.join)(e,t)),{recursive:!0}),(0,g.writeFileSync)((0,c.join)(e,t),r,{flag:"wx"}),!0}catch(s){if((0,n.N)(s,"code")==="EEXIST"&&(0,n.N)(s,"syscall")==="open")return!1;throw new n.F(`Cannot write ${t}: ${(0,n.H)(s)}.`)}}0&&(module.exports={init});
