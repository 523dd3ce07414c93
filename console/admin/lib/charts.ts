import { BarChart } from 'echarts/charts';
import { AriaComponent, GridComponent, LegendComponent, TooltipComponent } from 'echarts/components';
import { init, use } from 'echarts/core';
import { SVGRenderer } from 'echarts/renderers';
import { t } from '../../shared/language';
import type { Field } from '../fields';
import { textOf } from '../fields/format';

use([AriaComponent, BarChart, GridComponent, LegendComponent, SVGRenderer, TooltipComponent]);

/** Draws series that share a unit. Returns the function that erases them. */
export function drawBars(element: HTMLElement, names: string[], series: { field: Field; data: number[] }[]) {
  const unit = series[0].field;
  const format = (value: number) => textOf(unit, value);
  const chart = init(element, null, { renderer: 'svg', locale: t('EN', 'ZH') });
  chart.setOption({
    aria: { enabled: true },
    animation: false,
    color: ['#2f5fc4', '#e0a030'],
    grid: { left: 4, right: 4, top: 36, bottom: 4, containLabel: true },
    legend: { show: series.length > 1 },
    tooltip: { trigger: 'axis', confine: true, valueFormatter: format },
    xAxis: { type: 'category', data: names },
    yAxis: { type: 'value', minInterval: unit.kind === 'percent' ? 0.001 : 1, axisLabel: { formatter: format } },
    series: series.map(({ field, data }) => ({ type: 'bar', name: field.label, data, barMaxWidth: 32 })),
  });
  const observer = new ResizeObserver(() => chart.resize());
  observer.observe(element);
  return () => {
    observer.disconnect();
    chart.dispose();
  };
}
